//! A new window that is not made active leaves the keyboard where it is.

use anyhow::Result;
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder};
use winit::platform::windows::{CornerPreference, WindowAttributesExtWindows};
use winit::window::{Window, WindowAttributes};

use crate::surfaces::desktop::draw::Rect;

/// The system rounds the corners.
pub const PANEL_RADIUS: f32 = 0.0;

/// Windows activates windows, never a whole process, so there is nothing to ask for.
pub fn stay_in_background<Event>(_: &mut EventLoopBuilder<Event>) {}

pub fn open_panel(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
    screen: Rect,
    scale: f32,
) -> Result<Window> {
    let attributes = attributes
        .with_position(super::panel_position(screen, scale))
        .with_decorations(false)
        .with_skip_taskbar(true)
        .with_undecorated_shadow(true)
        .with_corner_preference(CornerPreference::Round);
    Ok(event_loop.create_window(attributes)?)
}
