//! The alarm panel: one alert, how many others wait, and three buttons.

mod paint;
#[cfg(test)]
mod tests;

use std::time::Duration;

use accesskit::Role;
use jiff::Timestamp;

use super::view::input::{Input, Pointer, is_reflex};
use super::view::outline::Element;
use super::view::placement::PANEL;
use super::view::protocol::ToWindow;
use super::view::{Reaction, SLOW_TICK, View};
use crate::inbox::Card;
use crate::surfaces::desktop::draw::{Canvas, Rect};
use crate::surfaces::desktop::messages::Action;

pub struct Panel {
    card: Option<Card>,
    others: usize,
    /// When the visible alert took its place.
    arrived: Timestamp,
    pointer: Pointer<Button>,
    radius: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Button {
    Others,
    Dismiss,
    Snooze,
    Open,
}

const BUTTONS: [(Button, Rect); 4] = [
    (Button::Others, Rect::new(56.0, 90.0, 96.0, 30.0)),
    (Button::Dismiss, Rect::new(228.0, 90.0, 76.0, 30.0)),
    (Button::Snooze, Rect::new(312.0, 90.0, 76.0, 30.0)),
    (Button::Open, Rect::new(396.0, 90.0, 90.0, 30.0)),
];

impl Panel {
    /// `radius` is that of its corners.
    pub fn new(radius: f32) -> Panel {
        Panel { card: None, others: 0, arrived: Timestamp::UNIX_EPOCH, pointer: Pointer::default(), radius }
    }

    fn buttons(&self) -> impl Iterator<Item = (Button, Rect)> {
        BUTTONS.into_iter().filter(|&(button, _)| button != Button::Others || self.others > 0)
    }

    fn label(&self, button: Button) -> String {
        match button {
            Button::Others => format!("+{} waiting", self.others),
            Button::Dismiss => "Dismiss".to_owned(),
            Button::Snooze => "Snooze".to_owned(),
            Button::Open if self.card.as_ref().is_some_and(|card| card.thread.is_none()) => {
                "Show list".to_owned()
            }
            Button::Open => "Open".to_owned(),
        }
    }

    fn under_pointer(&self) -> Option<Button> {
        let position = self.pointer.position?;
        self.buttons().find(|(_, area)| area.contains(position)).map(|(button, _)| button)
    }
}

impl View for Panel {
    type Target = Button;

    fn receive(&mut self, message: ToWindow, now: Timestamp) {
        let ToWindow::Alert { alert, others, .. } = message else { return };
        let card = alert.as_deref().map(Card::new);
        if card.as_ref().map(|card| &card.key) != self.card.as_ref().map(|card| &card.key) {
            self.arrived = now;
            self.pointer.pressed = None;
        }
        if card.is_none() {
            self.pointer.position = None;
        }
        (self.card, self.others) = (card, others);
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

    fn click(&mut self, button: Button) -> Option<Action> {
        let card = self.card.as_ref()?;
        Some(match button {
            Button::Others => Action::ShowList,
            Button::Dismiss => Action::Dismiss(vec![card.key.clone()]),
            Button::Snooze => Action::Snooze(vec![card.key.clone()]),
            Button::Open => Action::open_card(card),
        })
    }

    fn is_wanted(&self) -> bool {
        self.card.is_some()
    }

    fn stale_after(&self, _: Timestamp) -> Duration {
        SLOW_TICK
    }

    fn paint(&self, canvas: &mut Canvas, now: Timestamp) {
        paint::panel(self, canvas, now);
    }

    /// Each alert has buttons of its own, so that a late click does not land on its successor.
    fn outline(&self, _: Timestamp) -> Vec<Element<Button>> {
        let Some(card) = &self.card else { return Vec::new() };
        let said = [card.label.as_deref(), Some(&card.headline), card.text()];
        let said = said.into_iter().flatten().collect::<Vec<_>>().join(": ");
        let message = Element::new((&card.key, card.is_reminder), Role::Alert, &said, PANEL).announced();
        let button = |(button, area)| {
            Element::new((&card.key, button), Role::Button, &self.label(button), area).clickable(button)
        };
        [message].into_iter().chain(self.buttons().map(button)).collect()
    }
}
