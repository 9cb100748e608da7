//! Connects a [`View`] to a real window, and to the resident on standard input and output.

use std::{io, thread};

use accesskit_winit::WindowEvent as ReaderEvent;
use anyhow::{Result, anyhow};
use jiff::Timestamp;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::ModifiersState;
use winit::window::WindowId;

use super::platform;
use super::screen::{Screen, tell};
use super::view::input::Input;
use super::view::placement::Spot;
use super::view::protocol::{FromWindow, Kind, ToWindow};
use super::view::{Reaction, View, outline};
use crate::surfaces::desktop::draw::Fonts;
use crate::surfaces::desktop::messages::{Action, Appearance};

pub fn run(kind: Kind, view: impl View) -> Result<()> {
    let event_loop = platform::event_loop(kind)?;
    let proxy = event_loop.create_proxy();
    thread::spawn(move || listen(&proxy));
    let mut app = App {
        kind,
        view,
        proxy: event_loop.create_proxy(),
        fonts: Fonts::load()?,
        appearance: Appearance::System,
        spot: Spot::default(),
        modifiers: ModifiersState::empty(),
        screen: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut app)?;
    app.outcome
}

enum Heard {
    Message(ToWindow),
    ScreenReader(ReaderEvent),
    End(Result<()>),
}

impl From<accesskit_winit::Event> for Heard {
    fn from(event: accesskit_winit::Event) -> Heard {
        Heard::ScreenReader(event.window_event)
    }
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
    proxy: EventLoopProxy<Heard>,
    fonts: Fonts,
    appearance: Appearance,
    spot: Spot,
    modifiers: ModifiersState,
    screen: Option<Screen>,
    outcome: Result<()>,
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
        let outcome = match heard {
            Heard::Message(message) => self.receive(event_loop, message),
            Heard::ScreenReader(event) => self.serve_screen_reader(event),
            Heard::End(outcome) => return self.finish(event_loop, outcome),
        };
        if outcome.is_err() {
            self.finish(event_loop, outcome);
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
        match (&message, &mut self.screen) {
            (&ToWindow::Alert { theme, spot, .. }, screen) => {
                screen.take_if(|_| spot != self.spot);
                screen.iter_mut().for_each(|screen| screen.owes_shown = true);
                (self.appearance, self.spot) = (theme, spot);
            }
            (&ToWindow::Sessions { theme, .. }, _) => self.appearance = theme,
            (ToWindow::Raise, Some(screen)) => screen.raise(),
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
            closed => closed.insert(Screen::open(self.kind, self.spot, event_loop, self.proxy.clone())?),
        };
        screen.window.request_redraw();
        Ok(())
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) -> Result<()> {
        let Some(screen) = self.screen.as_mut().filter(|screen| screen.window.id() == id) else {
            return Ok(());
        };
        screen.notice(&event)?;
        let now = Timestamp::now();
        match event {
            WindowEvent::RedrawRequested => {
                screen.draw(&mut self.view, &mut self.fonts, self.appearance, now)?;
                event_loop.set_control_flow(ControlFlow::wait_duration(self.view.stale_after(now)));
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Resized(_) | WindowEvent::ThemeChanged(_) => screen.window.request_redraw(),
            event => {
                let input = Input::from_event(event, screen.window.scale_factor(), self.modifiers);
                let Some(input) = input else { return Ok(()) };
                screen.window.request_redraw();
                match self.view.handle(input, now) {
                    Some(Reaction::Ask(action)) => ask(action)?,
                    Some(Reaction::Close) => event_loop.exit(),
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn serve_screen_reader(&mut self, event: ReaderEvent) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let now = Timestamp::now();
        if let ReaderEvent::ActionRequested(request) = event
            && let Some(target) = outline::target_of(request.target_node, self.view.outline(now))
        {
            match request.action {
                accesskit::Action::Click => self.view.click(target).map_or(Ok(()), ask)?,
                accesskit::Action::Focus => self.view.select(target),
                _ => {}
            }
        }
        screen.describe(&self.view, now);
        screen.window.request_redraw();
        Ok(())
    }

    fn finish(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if self.outcome.is_ok() {
            self.outcome = outcome;
        }
        event_loop.exit();
    }
}

fn ask(action: Action) -> Result<()> {
    #[cfg(windows)]
    crate::surfaces::desktop::system::lend_foreground();
    tell(&FromWindow::Asked(action))
}
