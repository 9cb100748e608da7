//! A program of its own, since entering a login changes the whole process's environment.
#![cfg(target_os = "linux")]

use std::ffi::{CStr, CString, c_char};
use std::process::Command;

use yourturn::system::login::Login;

unsafe extern "C" {
    static mut environ: *const *const c_char;
}

/// Walks the list as a C library does.
unsafe fn read(list: *const *const c_char) -> Vec<CString> {
    // SAFETY: The caller gives a list of C strings that ends in a null.
    unsafe {
        let entries = (0..).map(|index| *list.add(index)).take_while(|entry| !entry.is_null());
        entries.map(|entry| CStr::from_ptr(entry).to_owned()).collect()
    }
}

#[test]
fn a_move_reaches_children_and_leaves_a_reader_the_list_that_it_holds() {
    let x11 =
        Login::from_iter([("DISPLAY", ":7"), ("XAUTHORITY", "/tmp/cookie"), ("XDG_SESSION_TYPE", "x11")]);
    let wayland = Login::from_iter([("WAYLAND_DISPLAY", "wayland-7"), ("XDG_SESSION_TYPE", "wayland")]);
    x11.enter();
    // SAFETY: No other thread changes the environment. That the list outlasts a move is what is tested.
    unsafe {
        let held = environ;
        let before = read(held);
        wayland.enter();
        assert!(read(held) == before, "the list was edited under its reader");
    }
    assert_eq!(Login::here(), wayland);
    let child = Command::new("sh").args(["-c", "echo $WAYLAND_DISPLAY $DISPLAY $CARGO_PKG_NAME"]).output();
    assert_eq!(child.unwrap().stdout, b"wayland-7 yourturn\n");
}
