//! The top-level windows of Windows.

use std::{iter, ptr};

use adapters::Pid;
use anyhow::{Result, ensure};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    FindWindowExW, GetForegroundWindow, GetWindowTextW, GetWindowThreadProcessId, IsIconic, IsWindowVisible,
    SW_RESTORE, SetForegroundWindow, ShowWindow,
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
        SetForegroundWindow(handle) != 0
    };
    ensure!(raised, "Windows did not let the window come forward");
    Ok(())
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
