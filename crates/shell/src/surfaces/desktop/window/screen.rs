//! A window that is open: its pixels, its screen reader, and what the resident is told about it.

use std::io::{self, Write};
use std::mem;
use std::rc::Rc;

use accesskit_winit::Adapter;
use anyhow::{Context, Result};
use jiff::Timestamp;
use tiny_skia::Pixmap;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::{self, UserAttentionType, Window};

use super::platform::{self, Desk};
use super::surface::{self, Surface};
use super::view::input::Input;
use super::view::placement::{Room, Spot};
use super::view::protocol::{FromWindow, Kind};
use super::view::{View, outline};
use crate::surfaces::desktop::draw::{Canvas, Fonts, Theme};
use crate::surfaces::desktop::messages::Appearance;

pub struct Screen {
    surface: Box<dyn Surface>,
    screen_reader: Adapter,
    pub window: Rc<Window>,
    /// The resident waits to hear of the next frame.
    pub owes_shown: bool,
    kind: Kind,
    desk: Desk,
    room: Room,
}

impl Screen {
    pub fn open<Heard: From<accesskit_winit::Event> + Send>(
        kind: Kind,
        spot: Spot,
        event_loop: &ActiveEventLoop,
        proxy: EventLoopProxy<Heard>,
    ) -> Result<Screen> {
        let desk = Desk::of(event_loop)?;
        let window = Rc::new(platform::create(kind, spot, desk, event_loop)?);
        // AccessKit must come before the window is first visible.
        let screen_reader = Adapter::with_event_loop_proxy(event_loop, &window, proxy);
        platform::reveal(kind, &window)?;
        let surface = surface::open(&window)?;
        Ok(Screen { surface, screen_reader, window, owes_shown: true, kind, desk, room: Room::default() })
    }

    pub fn raise(&self) {
        self.window.set_minimized(false);
        self.window.focus_window();
        // All that Wayland allows.
        self.window.request_user_attention(Some(UserAttentionType::Informational));
    }

    /// Passes on what the screen reader and the resident need to know of `event`.
    pub fn notice(&mut self, event: &WindowEvent) -> Result<()> {
        self.screen_reader.process_event(&self.window, event);
        match (self.kind, event) {
            (Kind::Panel, WindowEvent::CursorEntered { .. }) => tell(&FromWindow::InUse(true)),
            (Kind::Panel, WindowEvent::CursorLeft { .. }) => tell(&FromWindow::InUse(false)),
            (Kind::List, &WindowEvent::Focused(has_keyboard)) => tell(&FromWindow::InUse(has_keyboard)),
            (Kind::List, WindowEvent::Moved(_) | WindowEvent::Resized(_)) => {
                let room = Room::beside(self.desk.frame_of(&self.window), self.desk.usable);
                if mem::replace(&mut self.room, room) == room {
                    Ok(())
                } else {
                    tell(&FromWindow::Leaves(room))
                }
            }
            _ => Ok(()),
        }
    }

    pub fn draw(
        &mut self,
        view: &mut impl View,
        fonts: &mut Fonts,
        looks: Appearance,
        now: Timestamp,
    ) -> Result<()> {
        let (size, scale) = (self.window.inner_size(), self.window.scale_factor());
        // A minimised window has no size.
        let Some(mut frame) = Pixmap::new(size.width, size.height) else { return Ok(()) };
        let theme = match (looks, self.window.theme()) {
            (Appearance::Dark, _) | (Appearance::System, Some(window::Theme::Dark)) => &Theme::DARK,
            _ => &Theme::LIGHT,
        };
        let logical = size.to_logical(scale);
        view.handle(Input::Resized(logical.width, logical.height), now);
        view.paint(&mut Canvas::new(&mut frame, fonts, scale as f32, theme), now);
        self.window.pre_present_notify();
        self.surface.present(&frame)?;
        self.describe(view, now);
        if mem::take(&mut self.owes_shown) { tell(&FromWindow::Shown) } else { Ok(()) }
    }

    /// It costs nothing while no screen reader listens.
    pub fn describe(&mut self, view: &impl View, now: Timestamp) {
        let (title, scale) = (self.kind.title(), self.window.scale_factor());
        self.screen_reader.update_if_active(|| outline::tree(title, view.outline(now), scale));
    }
}

pub fn tell(message: &FromWindow) -> Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(message)?)
        .context("the resident has stopped listening")
}
