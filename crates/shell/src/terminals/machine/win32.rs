//! The top-level windows of Windows.

use std::{iter, ptr};

use adapters::Pid;
use anyhow::{Result, ensure};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::Console::{AttachConsole, FreeConsole, GetConsoleWindow};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    INPUT, INPUT_0, INPUT_KEYBOARD, KEYBDINPUT, KEYEVENTF_KEYUP, SendInput, VK_MENU,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    FindWindowExW, GA_ROOTOWNER, GetAncestor, GetForegroundWindow, GetWindowTextW, GetWindowThreadProcessId,
    IsIconic, IsWindowVisible, SW_RESTORE, SetForegroundWindow, ShowWindow,
};

use super::facts::Window;

/// The order can change while it is walked, so the walk needs an end of its own.
const MAX_WINDOWS: usize = 10_000;

pub fn windows(_display: Option<&str>) -> Result<Vec<Window>> {
    let after = |&previous: &HWND| {
        // SAFETY: null is allowed for each argument, and a stale handle only makes the call fail.
        let next = unsafe { FindWindowExW(ptr::null_mut(), previous, ptr::null(), ptr::null()) };
        (!next.is_null()).then_some(next)
    };
    Ok(iter::successors(after(&ptr::null_mut()), after).take(MAX_WINDOWS).filter_map(describe).collect())
}

pub fn raise(_display: Option<&str>, window: u64) -> Result<()> {
    let handle = window as HWND;
    // SAFETY: a stale handle only makes these calls fail.
    let raised = unsafe {
        if IsIconic(handle) != 0 {
            ShowWindow(handle, SW_RESTORE);
        }
        // A click on a toast gives us no right to the foreground. Whoever sent the last input has one.
        SetForegroundWindow(handle) != 0 || tap_alt() && SetForegroundWindow(handle) != 0
    };
    ensure!(raised, "Windows did not let the window come forward");
    Ok(())
}

/// The window that shows a process's console. It gives up our own console, so it is for a process that
/// does nothing else.
pub fn console_window(pid: u32) -> Option<u64> {
    // SAFETY: The calls take plain numbers, and a null handle only makes the last one fail.
    let window = unsafe {
        FreeConsole();
        (AttachConsole(pid) != 0).then(|| GetAncestor(GetConsoleWindow(), GA_ROOTOWNER))?
    };
    (!window.is_null()).then_some(window as u64)
}

fn tap_alt() -> bool {
    let inputs = [0, KEYEVENTF_KEYUP].map(|flags| INPUT {
        r#type: INPUT_KEYBOARD,
        Anonymous: INPUT_0 { ki: KEYBDINPUT { wVk: VK_MENU, dwFlags: flags, ..Default::default() } },
    });
    // SAFETY: The count and the size are those of `inputs`.
    unsafe { SendInput(inputs.len() as u32, inputs.as_ptr(), size_of::<INPUT>() as i32) != 0 }
}

/// `None` for the hidden and untitled windows that programs keep for their own use.
fn describe(handle: HWND) -> Option<Window> {
    let (mut owner, mut title) = (0, [0; 256]);
    // SAFETY: both pointers are to locals that outlive the calls, and the length is the buffer's.
    let (length, focused) = unsafe {
        if IsWindowVisible(handle) == 0 {
            return None;
        }
        GetWindowThreadProcessId(handle, &mut owner);
        (GetWindowTextW(handle, title.as_mut_ptr(), title.len() as i32), GetForegroundWindow() == handle)
    };
    let title = String::from_utf16_lossy(&title[..usize::try_from(length).ok().filter(|&it| it > 0)?]);
    Some(Window { id: handle as u64, x11_id: None, owner: Pid(owner), title, focused })
}
