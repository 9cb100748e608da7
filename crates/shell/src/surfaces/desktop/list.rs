//! The session list as a surface. Its process lives until the user closes the window.

use std::sync::Arc;

use aggregator::Snapshot;
use tracing::warn;

use super::child::{Child, Heard};
use super::messages::{Appearance, Event};
use super::window::placement::{Room, Spot};
use super::window::protocol::{FromWindow, Kind, ToWindow};

#[derive(Default)]
pub struct List {
    child: Option<Child>,
    room: Room,
    has_keyboard: bool,
}

impl List {
    /// Whether the user would see a notice in it.
    pub fn is_in_use(&self) -> bool {
        self.has_keyboard
    }

    /// Where the panel does not cover it.
    pub fn spot_for_panel(&self) -> Option<Spot> {
        if let Room::At(spot) = self.room { Some(spot) } else { None }
    }

    /// Opens the list, or brings it to the front.
    pub fn open(&mut self, snapshot: &Arc<Snapshot>, theme: Appearance) {
        match &self.child {
            Some(child) => child.tell(ToWindow::Raise),
            None => self.child = Some(Child::start(Kind::List, contents(snapshot, theme))),
        }
    }

    pub fn show(&self, snapshot: &Arc<Snapshot>, theme: Appearance) {
        if let Some(child) = &self.child {
            child.show(contents(snapshot, theme));
        }
    }

    pub fn notice(&self, text: String) {
        if let Some(child) = &self.child {
            child.tell(ToWindow::Notice(text));
        }
    }

    pub async fn next(&mut self) -> Event {
        match Child::listen(&mut self.child).await {
            Heard::Message(FromWindow::Asked(action)) => return Event::Asked(action),
            Heard::Message(FromWindow::Leaves(room)) => self.room = room,
            Heard::Message(FromWindow::InUse(in_use)) => self.has_keyboard = in_use,
            Heard::Message(FromWindow::Shown) => {}
            Heard::Ended(end) => {
                end.unwrap_or_else(|error| warn!(target: "desktop", "cannot show the list: {error:#}"));
                *self = List::default();
            }
        }
        Event::Changed
    }
}

fn contents(snapshot: &Arc<Snapshot>, theme: Appearance) -> ToWindow {
    ToWindow::Sessions { snapshot: snapshot.clone(), theme }
}
