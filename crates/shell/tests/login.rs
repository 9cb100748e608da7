//! A program of its own, since entering a login changes the whole process's environment.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::thread;

use yourturn::system::login::Login;

#[test]
fn a_move_reaches_children_and_disturbs_no_reader_on_another_thread() {
    let x11 =
        Login::from_iter([("DISPLAY", ":7"), ("XAUTHORITY", "/tmp/cookie"), ("XDG_SESSION_TYPE", "x11")]);
    let wayland = Login::from_iter([("WAYLAND_DISPLAY", "wayland-7"), ("XDG_SESSION_TYPE", "wayland")]);
    x11.enter();
    thread::scope(|scope| {
        let moves = scope.spawn(|| [&x11, &wayland].repeat(500).into_iter().for_each(Login::enter));
        while !moves.is_finished() {
            // SAFETY: The name is a C string. Like any C library, this reads with no lock.
            assert!(!unsafe { libc::getenv(c"XDG_SESSION_TYPE".as_ptr()) }.is_null());
        }
    });
    assert_eq!(Login::here(), wayland);
    let child = Command::new("sh").args(["-c", "echo $WAYLAND_DISPLAY $DISPLAY $CARGO_PKG_NAME"]).output();
    assert_eq!(child.unwrap().stdout, b"wayland-7 yourturn\n");
}
