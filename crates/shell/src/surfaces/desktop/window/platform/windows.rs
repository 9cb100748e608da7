//! A new window that is not made active leaves the keyboard where it is.

use anyhow::{Result, bail};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GWL_EXSTYLE, GetWindowLongW, SetWindowLongW, WS_EX_NOACTIVATE,
};
use winit::event_loop::EventLoopBuilder;
use winit::monitor::MonitorHandle;
use winit::platform::windows::{CornerPreference, WindowAttributesExtWindows};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

use crate::surfaces::desktop::draw::Rect;

/// The system rounds the corners.
pub const PANEL_RADIUS: f32 = 0.0;

/// Windows 11 always has it at the bottom.
const TASKBAR: f32 = 48.0;

/// Windows activates windows, never a whole process, so there is nothing to ask for.
pub fn stay_in_background<Event>(_: &mut EventLoopBuilder<Event>) {}

pub fn usable(_: &MonitorHandle, whole: Rect) -> Rect {
    Rect { height: whole.height - TASKBAR, ..whole }
}

pub fn as_list(attributes: WindowAttributes) -> WindowAttributes {
    attributes
}

pub fn as_panel(attributes: WindowAttributes) -> WindowAttributes {
    attributes
        .with_decorations(false)
        .with_skip_taskbar(true)
        .with_undecorated_shadow(true)
        .with_corner_preference(CornerPreference::Round)
}

/// The style keeps a click from taking the keyboard. It comes last, since winit rewrites the styles as it
/// shows a window.
pub fn reveal_panel(window: &Window) -> Result<()> {
    window.set_visible(true);
    let RawWindowHandle::Win32(handle) = window.window_handle()?.as_raw() else {
        bail!("not a Win32 window")
    };
    let handle = handle.hwnd.get() as _;
    // SAFETY: The handle is that of `window`, which is open.
    unsafe {
        SetWindowLongW(handle, GWL_EXSTYLE, GetWindowLongW(handle, GWL_EXSTYLE) | WS_EX_NOACTIVATE as i32)
    };
    Ok(())
}
