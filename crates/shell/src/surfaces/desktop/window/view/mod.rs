//! What a window is, apart from any window system.

pub mod input;
pub mod outline;
pub mod placement;
pub mod protocol;

use std::time::Duration;

use jiff::Timestamp;

use self::input::Input;
use self::outline::Element;
use self::protocol::ToWindow;
use crate::surfaces::desktop::draw::Canvas;
use crate::surfaces::desktop::messages::Action;

/// Often enough for an age in minutes.
pub const SLOW_TICK: Duration = Duration::from_secs(30);

pub trait View {
    /// Something in it that can be clicked.
    type Target;

    fn receive(&mut self, message: ToWindow, now: Timestamp);

    fn handle(&mut self, input: Input, now: Timestamp) -> Option<Reaction>;

    /// What a click on `target` does. A screen reader clicks without a pointer.
    fn click(&mut self, target: Self::Target) -> Option<Action>;

    /// A screen reader has moved to `target`.
    fn select(&mut self, _target: Self::Target) {}

    /// Whether it should be on screen.
    fn is_wanted(&self) -> bool;

    /// How soon the ages that it shows will be out of date.
    fn stale_after(&self, now: Timestamp) -> Duration;

    fn paint(&self, canvas: &mut Canvas, now: Timestamp);

    /// All that it shows, for a screen reader.
    fn outline(&self, now: Timestamp) -> Vec<Element<Self::Target>>;
}

#[derive(Debug, PartialEq, Eq)]
pub enum Reaction {
    Ask(Action),
    Close,
}
