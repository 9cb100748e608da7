//! The alarm panel and the session list. Each runs in a short-lived process of its own, so that the
//! resident never holds a font or a frame.
//!
//! Each window is a [`View`]: a plain state machine that can paint itself. Only `app` and `platform`
//! know the window system.

mod app;
mod input;
mod list;
mod panel;
mod platform;
pub mod protocol;
mod surface;

use std::time::Duration;

use anyhow::Result;
use input::Input;
use jiff::Timestamp;
use protocol::{Kind, ToWindow};

use super::action::Action;
use super::draw::Canvas;

/// Serves one window until standard input ends. It must be called on the main thread.
pub fn run(kind: Kind) -> Result<()> {
    match kind {
        Kind::Panel => app::run(kind, panel::Panel::new(platform::PANEL_RADIUS)),
        Kind::List => app::run(kind, list::List::default()),
    }
}

/// Often enough for an age in minutes.
const SLOW_TICK: Duration = Duration::from_secs(30);

trait View {
    fn receive(&mut self, message: ToWindow, now: Timestamp);

    fn handle(&mut self, input: Input, now: Timestamp) -> Option<Reaction>;

    /// Whether it should be on screen.
    fn is_wanted(&self) -> bool;

    /// How soon the ages that it shows will be out of date.
    fn stale_after(&self, now: Timestamp) -> Duration;

    fn paint(&self, canvas: &mut Canvas, now: Timestamp);
}

#[derive(Debug, PartialEq, Eq)]
enum Reaction {
    Ask(Action),
    Close,
}
