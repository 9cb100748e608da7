//! Connects a [`View`] to a real window, and to the resident on standard input and output.

use std::io::{self, Write};
use std::rc::Rc;
use std::thread;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use tiny_skia::Pixmap;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::ModifiersState;
use winit::window::{self, UserAttentionType, Window, WindowId};

use super::input::Input;
use super::protocol::{Appearance, FromWindow, Kind, ToWindow};
use super::surface::{self, Surface};
use super::{Reaction, View, platform};
use crate::surfaces::desktop::draw::{Canvas, Fonts, Theme};

pub fn run(kind: Kind, view: impl View) -> Result<()> {
    let event_loop = platform::event_loop(kind)?;
    let proxy = event_loop.create_proxy();
    thread::spawn(move || listen(&proxy));
    let mut app = App {
        kind,
        view,
        fonts: Fonts::load()?,
        appearance: Appearance::System,
        modifiers: ModifiersState::empty(),
        screen: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut app)?;
    app.outcome
}

pub enum Heard {
    Message(ToWindow),
    End(Result<()>),
}

fn listen(proxy: &EventLoopProxy<Heard>) {
    let outcome = io::stdin().lines().try_for_each(|line| {
        // Not serde's own message, which can quote a title, and would reach the log.
        let message = serde_json::from_str(&line?).map_err(|error| {
            anyhow!("the input is not a message for a window (column {})", error.column())
        })?;
        proxy.send_event(Heard::Message(message)).map_err(|_| anyhow!("the window has closed"))
    });
    let _ = proxy.send_event(Heard::End(outcome));
}

struct App<V> {
    kind: Kind,
    view: V,
    fonts: Fonts,
    appearance: Appearance,
    modifiers: ModifiersState,
    screen: Option<Screen>,
    outcome: Result<()>,
}

struct Screen {
    surface: Box<dyn Surface>,
    window: Rc<Window>,
    drawn: bool,
}

impl<V: View> ApplicationHandler<Heard> for App<V> {
    /// A window opens when there is something to show.
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(screen)) = (cause, &self.screen) {
            // A hidden window is not redrawn, and a deadline left in the past would spin the loop.
            event_loop.set_control_flow(ControlFlow::Wait);
            screen.window.request_redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, heard: Heard) {
        match heard {
            Heard::Message(message) => {
                if let Err(error) = self.receive(event_loop, message) {
                    self.finish(event_loop, Err(error));
                }
            }
            Heard::End(outcome) => self.finish(event_loop, outcome),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if let Err(error) = self.handle(event_loop, id, event) {
            self.finish(event_loop, Err(error));
        }
    }
}

impl<V: View> App<V> {
    fn receive(&mut self, event_loop: &ActiveEventLoop, message: ToWindow) -> Result<()> {
        match (&message, &self.screen) {
            (ToWindow::Alerts { theme, .. } | ToWindow::Sessions { theme, .. }, _) => {
                self.appearance = *theme
            }
            (ToWindow::Raise, Some(Screen { window, .. })) if self.kind == Kind::List => {
                window.set_minimized(false);
                window.focus_window();
                // All that Wayland allows.
                window.request_user_attention(Some(UserAttentionType::Informational));
            }
            _ => {}
        }
        self.view.receive(message, Timestamp::now());

        if !self.view.is_wanted() {
            // Closed, not hidden: only a new window can appear without taking the keyboard.
            self.screen = None;
            event_loop.set_control_flow(ControlFlow::Wait);
            return Ok(());
        }
        let screen = match &mut self.screen {
            Some(screen) => screen,
            closed => closed.insert(Screen::open(self.kind, event_loop)?),
        };
        screen.window.request_redraw();
        Ok(())
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) -> Result<()> {
        let Some(Screen { window, .. }) = self.screen.as_ref().filter(|screen| screen.window.id() == id)
        else {
            return Ok(());
        };
        match event {
            WindowEvent::RedrawRequested => return self.draw(event_loop),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Resized(_) | WindowEvent::ThemeChanged(_) => window.request_redraw(),
            event => {
                let Some(input) = Input::from_event(event, window.scale_factor(), self.modifiers) else {
                    return Ok(());
                };
                window.request_redraw();
                match self.view.handle(input, Timestamp::now()) {
                    Some(Reaction::Ask(action)) => tell(&FromWindow::Asked(action))?,
                    Some(Reaction::Close) => event_loop.exit(),
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let (size, scale, now) = (screen.window.inner_size(), screen.window.scale_factor(), Timestamp::now());
        // A minimised window has no size.
        let Some(mut frame) = Pixmap::new(size.width, size.height) else { return Ok(()) };
        let theme = match (self.appearance, screen.window.theme()) {
            (Appearance::Dark, _) | (Appearance::System, Some(window::Theme::Dark)) => &Theme::DARK,
            _ => &Theme::LIGHT,
        };
        let logical = size.to_logical(scale);
        self.view.handle(Input::Resized(logical.width, logical.height), now);
        self.view.paint(&mut Canvas::new(&mut frame, &mut self.fonts, scale as f32, theme), now);
        screen.window.pre_present_notify();
        screen.surface.present(&frame)?;
        if !std::mem::replace(&mut screen.drawn, true) {
            tell(&FromWindow::Shown)?;
        }
        event_loop.set_control_flow(ControlFlow::wait_duration(self.view.stale_after(now)));
        Ok(())
    }

    fn finish(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if self.outcome.is_ok() {
            self.outcome = outcome;
        }
        event_loop.exit();
    }
}

impl Screen {
    fn open(kind: Kind, event_loop: &ActiveEventLoop) -> Result<Screen> {
        let window = Rc::new(platform::open(kind, event_loop)?);
        Ok(Screen { surface: surface::open(&window)?, window, drawn: false })
    }
}

fn tell(message: &FromWindow) -> Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(message)?)
        .context("the resident has stopped listening")
}
