//! How each system is asked for a window. Above all, the panel must appear without taking the keyboard.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "linux.rs")]
mod system;

use anyhow::{Context, Result};
pub use system::PANEL_RADIUS;
use winit::dpi::{LogicalPosition, LogicalSize, PhysicalPosition, PhysicalSize, Position};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Icon, Window, WindowLevel};

use super::view::placement::{self, LIST, PANEL, SMALLEST_LIST, Spot};
use super::view::protocol::Kind;
use crate::surfaces::desktop::draw::{Point, Rect, icon};

/// The primary screen.
#[derive(Clone, Copy)]
pub struct Desk {
    /// In logical pixels, without the desktop's own bars.
    pub usable: Rect,
    scale: f64,
}

/// macOS lays its screens out in logical pixels, and the other systems in real ones.
const IS_LAID_OUT_LOGICALLY: bool = cfg!(target_os = "macos");

pub fn event_loop<Event>(kind: Kind) -> Result<EventLoop<Event>> {
    let mut builder = EventLoop::with_user_event();
    if kind == Kind::Panel {
        system::stay_in_background(&mut builder);
    }
    builder.build().with_context(|| format!("there is no display that can show the {kind}"))
}

/// The window is not visible until it is revealed.
pub fn create(kind: Kind, spot: Spot, desk: Desk, event_loop: &ActiveEventLoop) -> Result<Window> {
    const ICON_SIZE: u32 = 64;
    let size = |area: Rect| LogicalSize::new(area.width, area.height);
    let attributes = Window::default_attributes().with_title(kind.title()).with_visible(false);
    let attributes = match kind {
        Kind::Panel => {
            let Rect { x, y, .. } = spot.area(desk.usable);
            system::as_panel(attributes)
                .with_position(desk.position((x, y)))
                .with_inner_size(size(PANEL))
                .with_resizable(false)
                .with_active(false)
                .with_window_level(WindowLevel::AlwaysOnTop)
        }
        Kind::List => {
            let pixels = icon::draw(&icon::Face::emblem(), ICON_SIZE, false).take_demultiplied();
            system::as_list(attributes)
                .with_position(desk.position(placement::list_corner(desk.usable)))
                .with_inner_size(size(LIST))
                .with_min_inner_size(size(SMALLEST_LIST))
                .with_window_icon(Some(Icon::from_rgba(pixels, ICON_SIZE, ICON_SIZE)?))
        }
    };
    Ok(event_loop.create_window(attributes)?)
}

/// It fails for a panel that the user would not see.
pub fn reveal(kind: Kind, window: &Window) -> Result<()> {
    if kind == Kind::Panel {
        return system::reveal_panel(window);
    }
    window.set_visible(true);
    window.set_ime_allowed(true);
    // It was made hidden, and Windows shows such a window without the keyboard.
    #[cfg(windows)]
    window.focus_window();
    Ok(())
}

impl Desk {
    pub fn of(event_loop: &ActiveEventLoop) -> Result<Desk> {
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let monitor = monitor.context("there is no monitor")?;
        let scale = monitor.scale_factor();
        Ok(Desk {
            usable: system::usable(&monitor, logical(monitor.position(), monitor.size(), scale)),
            scale,
        })
    }

    /// Wayland does not say where a window is, and puts a new one in the middle.
    pub fn frame_of(self, window: &Window) -> Rect {
        let (corner, size) = (window.outer_position(), window.outer_size());
        let scale = if IS_LAID_OUT_LOGICALLY || corner.is_err() { window.scale_factor() } else { self.scale };
        let frame = logical(corner.clone().unwrap_or_default(), size, scale);
        if corner.is_ok() { frame } else { self.usable.centred(frame.width, frame.height) }
    }

    fn position(self, corner: Point) -> Position {
        let corner = LogicalPosition::<f32>::from(corner);
        if IS_LAID_OUT_LOGICALLY { corner.into() } else { corner.to_physical::<i32>(self.scale).into() }
    }
}

fn logical(corner: PhysicalPosition<i32>, size: PhysicalSize<u32>, scale: f64) -> Rect {
    let (corner, size) = (corner.to_logical(scale), size.to_logical(scale));
    Rect::new(corner.x, corner.y, size.width, size.height)
}
