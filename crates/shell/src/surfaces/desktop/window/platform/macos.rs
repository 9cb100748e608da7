//! The panel belongs to an accessory app that never activates itself.

use anyhow::Result;
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder};
use winit::platform::macos::{ActivationPolicy, EventLoopBuilderExtMacOS, WindowAttributesExtMacOS};
use winit::window::{Window, WindowAttributes};

use crate::surfaces::desktop::draw::Rect;

/// The system rounds the corners.
pub const PANEL_RADIUS: f32 = 0.0;

/// At its tallest, beside a notch.
const MENU_BAR: f32 = 38.0;

pub fn stay_in_background<Event>(builder: &mut EventLoopBuilder<Event>) {
    builder
        .with_activation_policy(ActivationPolicy::Accessory)
        .with_activate_ignoring_other_apps(false)
        .with_default_menu(false);
}

pub fn open_panel(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
    mut screen: Rect,
    scale: f32,
) -> Result<Window> {
    screen.cut_top(MENU_BAR * scale);
    // An invisible title bar, because a window with none gets square corners.
    let attributes = attributes
        .with_position(super::panel_position(screen, scale))
        .with_fullsize_content_view(true)
        .with_titlebar_transparent(true)
        .with_title_hidden(true)
        .with_titlebar_buttons_hidden(true)
        .with_accepts_first_mouse(true);
    Ok(event_loop.create_window(attributes)?)
}
