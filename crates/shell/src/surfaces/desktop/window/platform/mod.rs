//! How each system is asked for a window. Above all, the panel must appear without taking the keyboard.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "linux.rs")]
mod system;

use anyhow::{Context, Result};
pub use system::PANEL_RADIUS;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Icon, Window, WindowLevel};

use super::protocol::Kind;
use super::{list, panel};
use crate::surfaces::desktop::draw::Rect;
use crate::surfaces::desktop::icon;

/// Between the panel and the top of the usable screen, in logical pixels.
const PANEL_MARGIN: f32 = 16.0;

pub fn event_loop<Event>(kind: Kind) -> Result<EventLoop<Event>> {
    let mut builder = EventLoop::with_user_event();
    if kind == Kind::Panel {
        system::stay_in_background(&mut builder);
    }
    builder.build().with_context(|| format!("there is no display that can show the {kind}"))
}

pub fn open(kind: Kind, event_loop: &ActiveEventLoop) -> Result<Window> {
    match kind {
        Kind::Panel => open_panel(event_loop),
        Kind::List => open_list(event_loop),
    }
}

fn open_panel(event_loop: &ActiveEventLoop) -> Result<Window> {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let monitor = monitor.context("there is no monitor")?;
    let (corner, size) = (monitor.position().cast(), monitor.size().cast());
    let screen = Rect::new(corner.x, corner.y, size.width, size.height);
    let attributes = Window::default_attributes()
        .with_title("yourturn alert")
        .with_inner_size(LogicalSize::new(panel::AREA.width, panel::AREA.height))
        .with_resizable(false)
        .with_active(false)
        .with_window_level(WindowLevel::AlwaysOnTop);
    system::open_panel(event_loop, attributes, screen, monitor.scale_factor() as f32)
}

/// The top centre of the `usable` pixels: clear of most systems' banners, and of a prompt being typed.
fn panel_position(usable: Rect, scale: f32) -> PhysicalPosition<f32> {
    PhysicalPosition::new(
        usable.centre().0 - panel::AREA.width * scale / 2.0,
        usable.y + PANEL_MARGIN * scale,
    )
}

fn open_list(event_loop: &ActiveEventLoop) -> Result<Window> {
    const ICON_SIZE: u32 = 64;
    let icon = Icon::from_rgba(
        icon::draw(&icon::Face::emblem(), ICON_SIZE, false).take_demultiplied(),
        ICON_SIZE,
        ICON_SIZE,
    )?;
    let attributes = Window::default_attributes()
        .with_title("yourturn sessions")
        .with_window_icon(Some(icon))
        .with_inner_size(LogicalSize::<f32>::from(list::SIZE))
        .with_min_inner_size(LogicalSize::<f32>::from(list::MIN_SIZE));
    #[cfg(not(any(target_os = "macos", windows)))]
    let attributes = system::named(attributes);
    let window = event_loop.create_window(attributes)?;
    window.set_ime_allowed(true);
    Ok(window)
}
