//! The panel is always an X11 window, under Wayland through Xwayland. Only there can a window place itself
//! and refuse the keyboard, by bypassing the window manager.

use anyhow::Result;
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder};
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

/// Ties a window to `yourturn.desktop`, on Wayland too.
pub fn named(attributes: WindowAttributes) -> WindowAttributes {
    attributes.with_name("yourturn", "yourturn")
}

pub fn open_panel(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
    mut screen: Rect,
    scale: f32,
) -> Result<Window> {
    let (x11, number) = x11rb::connect(None)?;
    if let Some(top) = work_area_top(&x11, x11.setup().roots[number].root)? {
        screen.cut_top((top as f32 - screen.y).max(0.0));
    }
    let attributes = named(attributes)
        .with_position(super::panel_position(screen, scale))
        .with_transparent(true)
        .with_override_redirect(true)
        .with_x11_window_type(vec![WindowType::Notification]);
    let window = event_loop.create_window(attributes)?;
    // An X server that cannot do this shows dark corners, which is no reason to lose an alert.
    cut_corners(&x11, &window).ok();
    Ok(window)
}

/// Where the desktop's own bars end, if the window manager says.
fn work_area_top(x11: &impl Connection, root: u32) -> Result<Option<u32>> {
    let name = x11.intern_atom(false, b"_NET_WORKAREA")?.reply()?.atom;
    let area = x11.get_property(false, root, name, AtomEnum::CARDINAL, 0, 4)?.reply()?;
    Ok(area.value32().and_then(|mut numbers| numbers.nth(1)))
}

/// Without a compositor, transparent pixels are black.
fn cut_corners(x11: &impl Connection, window: &Window) -> Result<()> {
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
