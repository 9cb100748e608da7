//! The panel belongs to an accessory app that never activates itself.

use anyhow::{Context, Result, bail, ensure};
use objc2::MainThreadMarker;
use objc2_app_kit::{NSScreen, NSStatusWindowLevel, NSView, NSWindowCollectionBehavior};
use winit::event_loop::EventLoopBuilder;
use winit::monitor::MonitorHandle;
use winit::platform::macos::{ActivationPolicy, EventLoopBuilderExtMacOS, WindowAttributesExtMacOS};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

use crate::surfaces::desktop::draw::Rect;
use crate::surfaces::desktop::window::view::placement::from_appkit;

/// The system rounds the corners.
pub const PANEL_RADIUS: f32 = 0.0;

pub fn stay_in_background<Event>(builder: &mut EventLoopBuilder<Event>) {
    builder
        .with_activation_policy(ActivationPolicy::Accessory)
        .with_activate_ignoring_other_apps(false)
        .with_default_menu(false);
}

/// Without the menu bar and the Dock. AppKit's first screen is the primary one.
pub fn usable(_: &MonitorHandle, whole: Rect) -> Rect {
    let screen = MainThreadMarker::new().and_then(|main| NSScreen::screens(main).firstObject());
    screen.map_or(whole, |screen| {
        let (corner, size) = (screen.visibleFrame().origin, screen.visibleFrame().size);
        from_appkit(
            Rect::new(corner.x as f32, corner.y as f32, size.width as f32, size.height as f32),
            whole.height,
        )
    })
}

pub fn as_list(attributes: WindowAttributes) -> WindowAttributes {
    attributes
}

/// An invisible title bar, because a window with none gets square corners.
pub fn as_panel(attributes: WindowAttributes) -> WindowAttributes {
    attributes
        .with_fullsize_content_view(true)
        .with_titlebar_transparent(true)
        .with_title_hidden(true)
        .with_titlebar_buttons_hidden(true)
        .with_accepts_first_mouse(true)
}

/// winit's own way to show a window would make it the key window.
pub fn reveal_panel(window: &Window) -> Result<()> {
    let RawWindowHandle::AppKit(handle) = window.window_handle()?.as_raw() else {
        bail!("not AppKit's window")
    };
    // SAFETY: The handle is that of an NSView, which lives as long as `window`, and this is the main thread.
    let view: &NSView = unsafe { handle.ns_view.cast().as_ref() };
    let window = view.window().context("the view has no window")?;
    window.setCollectionBehavior(
        NSWindowCollectionBehavior::CanJoinAllSpaces | NSWindowCollectionBehavior::FullScreenAuxiliary,
    );
    window.setLevel(NSStatusWindowLevel);
    window.orderFrontRegardless();
    ensure!(window.isOnActiveSpace(), "a full-screen app hides it");
    Ok(())
}
