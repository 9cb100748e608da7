//! The alarm panel: the first alert of the queue, and three buttons.

mod paint;
#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::Timestamp;
use notifier::Alert;

use super::input::{Input, Pointer, is_reflex};
use super::protocol::ToWindow;
use super::{Reaction, SLOW_TICK, View};
use crate::surfaces::desktop::action::Action;
use crate::surfaces::desktop::draw::{Canvas, Rect};

pub struct Panel {
    alerts: Vec<Alert>,
    /// When the visible alert took its place.
    arrived: Timestamp,
    pointer: Pointer<Button>,
    radius: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Button {
    Dismiss,
    Snooze,
    Open,
}

/// Every alert has the same size, so the buttons never move.
pub const AREA: Rect = Rect::new(0.0, 0.0, 420.0, 136.0);

const BUTTONS: [(Button, Rect); 3] = [
    (Button::Dismiss, Rect::new(134.0, 90.0, 76.0, 30.0)),
    (Button::Snooze, Rect::new(218.0, 90.0, 76.0, 30.0)),
    (Button::Open, Rect::new(302.0, 90.0, 104.0, 30.0)),
];

impl Panel {
    /// `radius` is that of its corners.
    pub fn new(radius: f32) -> Panel {
        Panel { alerts: Vec::new(), arrived: Timestamp::UNIX_EPOCH, pointer: Pointer::default(), radius }
    }

    fn under_pointer(&self) -> Option<Button> {
        let position = self.pointer.position?;
        BUTTONS.iter().find(|(_, area)| area.contains(position)).map(|&(button, _)| button)
    }

    fn click(&self, button: Button) -> Option<Action> {
        let alert = self.alerts.first()?;
        Some(match button {
            Button::Dismiss => Action::Dismiss(alert.key.clone()),
            Button::Snooze => Action::Snooze(alert.key.clone()),
            Button::Open => Action::open_alert(alert),
        })
    }
}

impl View for Panel {
    fn receive(&mut self, message: ToWindow, now: Timestamp) {
        let ToWindow::Alerts { alerts, .. } = message else { return };
        if alerts.first().map(|alert| &alert.key) != self.alerts.first().map(|alert| &alert.key) {
            self.arrived = now;
            self.pointer.pressed = None;
        }
        if alerts.is_empty() {
            self.pointer.position = None;
        }
        self.alerts = alerts;
    }

    fn handle(&mut self, input: Input, now: Timestamp) -> Option<Reaction> {
        match input {
            Input::Pointer(position) => self.pointer.position = position,
            Input::Press if !is_reflex(self.arrived, now) => {
                self.pointer.pressed = self.under_pointer();
            }
            Input::Release => {
                let button = self.pointer.release(self.under_pointer())?;
                return self.click(button).map(Reaction::Ask);
            }
            _ => {}
        }
        None
    }

    fn is_wanted(&self) -> bool {
        !self.alerts.is_empty()
    }

    fn stale_after(&self, _: Timestamp) -> Duration {
        SLOW_TICK
    }

    fn paint(&self, canvas: &mut Canvas, now: Timestamp) {
        paint::panel(self, canvas, now);
    }
}
