//! Keeps console windows off the screen on Windows. Other systems make none.
//!
//! yourturn is a console program, so that shells wait for it and show what it prints. Its manifest asks
//! for no console when it is started without one, which Windows honours from 11 24H2 on.

use std::ffi::OsStr;
use std::process::Command;

/// A command that runs in the background, with no console window of its own.
pub fn background_command(program: impl AsRef<OsStr>) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

/// Closes the console that an older Windows made for the resident alone. A shell's console stays.
#[cfg(windows)]
pub fn close_own() {
    use windows_sys::Win32::System::Console::{
        FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE,
        SetStdHandle,
    };

    let mut attached = [0; 2];
    // SAFETY: The length is that of the buffer. The standard streams look up their handle at each use, and
    // take a null one as closed, so none is left with a handle that went with the console.
    unsafe {
        if GetConsoleProcessList(attached.as_mut_ptr(), attached.len() as u32) == 1 {
            for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
                SetStdHandle(stream, std::ptr::null_mut());
            }
            FreeConsole();
        }
    }
}
