//! The panel is always an X11 window, under Wayland through Xwayland. Only there can a window place itself
//! and refuse the keyboard, by bypassing the window manager.

use anyhow::Result;
use winit::event_loop::EventLoopBuilder;
use winit::monitor::MonitorHandle;
use winit::platform::x11::{EventLoopBuilderExtX11, WindowAttributesExtX11, WindowType};
use winit::window::{Window, WindowAttributes};
use x11rb::connection::Connection;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{AtomEnum, ClipOrdering, ConnectionExt as _, Rectangle};

use crate::surfaces::desktop::draw::Rect;

pub const PANEL_RADIUS: f32 = 12.0;

pub fn stay_in_background<Event>(builder: &mut EventLoopBuilder<Event>) {
    builder.with_x11();
}

/// Without the desktop's own bars, if the window manager says where they are.
pub fn usable(monitor: &MonitorHandle, whole: Rect) -> Rect {
    let work_area = work_area().map(|area| area.scaled(monitor.scale_factor().recip() as f32));
    work_area.and_then(|area| whole.within(area)).unwrap_or(whole)
}

/// Ties a window to `yourturn.desktop`, on Wayland too.
pub fn as_list(attributes: WindowAttributes) -> WindowAttributes {
    attributes.with_name("yourturn", "yourturn")
}

pub fn as_panel(attributes: WindowAttributes) -> WindowAttributes {
    let attributes = as_list(attributes).with_transparent(true).with_override_redirect(true);
    attributes.with_x11_window_type(vec![WindowType::Notification])
}

pub fn reveal_panel(window: &Window) -> Result<()> {
    // An X server that cannot do this shows dark corners, which is no reason to lose an alert.
    cut_corners(window).ok();
    window.set_visible(true);
    Ok(())
}

fn work_area() -> Option<Rect> {
    let (x11, number) = x11rb::connect(None).ok()?;
    let name = x11.intern_atom(false, b"_NET_WORKAREA").ok()?.reply().ok()?.atom;
    let root = x11.setup().roots[number].root;
    let area = x11.get_property(false, root, name, AtomEnum::CARDINAL, 0, 4).ok()?.reply().ok()?;
    let mut numbers = area.value32()?.map(|number| number as f32);
    Some(Rect::new(numbers.next()?, numbers.next()?, numbers.next()?, numbers.next()?))
}

/// Without a compositor, transparent pixels are black.
fn cut_corners(window: &Window) -> Result<()> {
    let (x11, _) = x11rb::connect(None)?;
    let size = window.inner_size().cast::<u16>();
    let radius = PANEL_RADIUS * window.scale_factor() as f32;
    let bands = (0..=radius as u16).map(|y| {
        let rise = (radius - f32::from(y) - 0.5).max(0.0);
        let x = (radius - (radius * radius - rise * rise).sqrt()).round() as u16;
        let (width, height) = (size.width.saturating_sub(2 * x), size.height.saturating_sub(2 * y));
        Rectangle { x: x as i16, y: y as i16, width, height }
    });
    let (id, bands) = (u32::try_from(u64::from(window.id()))?, Vec::from_iter(bands));
    Ok(x11.shape_rectangles(SO::SET, SK::BOUNDING, ClipOrdering::UNSORTED, id, 0, 0, &bands)?.check()?)
}
