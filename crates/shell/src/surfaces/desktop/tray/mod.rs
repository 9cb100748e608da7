//! The tray icon and its menu as a surface. This half decides what they show and what a click means;
//! `native` shows it, on the thread that `host` provides.

mod host;
mod menu;
mod native;
mod rows;
#[cfg(all(unix, not(target_os = "macos")))]
mod visits;

use std::sync::Arc;
use std::time::Duration;

use aggregator::Session;
use jiff::Timestamp;
use tokio::time::Instant;

pub use self::host::{Host, host};
use self::menu::Entry;
use super::action::Action;
use super::icon::Face;
use crate::pipeline::View;

#[derive(Default)]
pub struct Tray {
    shown: Option<Model>,
    rows: Vec<Arc<Session>>,
    /// Rows stay where they are until then, because the menu is open.
    open_until: Option<Instant>,
    /// A click before then was aimed at what the menu showed before its rows moved.
    settled_at: Option<Instant>,
    /// The menu has just been opened or clicked. Rows held since an earlier visit catch up then, and a
    /// check mark that has flipped by itself is set again.
    is_touched: bool,
}

/// Everything that the tray shows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Model {
    face: Face,
    tooltip: String,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy)]
pub enum Gesture {
    Click,
    MiddleClick,
    MenuOpened,
    /// The entry at this place.
    Chose(usize),
}

/// Nothing says when the menu closes without a choice, so it is taken to be open for this long.
const MENU_VISIT: Duration = Duration::from_secs(15);
const REACTION_TIME: Duration = Duration::from_millis(400);

impl Tray {
    /// What to show, if that has changed.
    pub fn update(&mut self, view: &View, at_login: bool, now: Instant) -> Option<Model> {
        let sessions = &view.snapshot.sessions;
        self.open_until = self.open_until.filter(|&until| now < until);
        let is_touched = std::mem::take(&mut self.is_touched);
        let arrange = if self.open_until.is_some() && !is_touched { rows::refresh } else { rows::arrange };
        let rows = arrange(&self.rows, sessions);
        if !rows.iter().map(|row| row.thread()).eq(self.rows.iter().map(|row| row.thread())) {
            self.settled_at = Some(now + REACTION_TIME);
        }
        self.rows = rows;

        let unlisted =
            if self.rows.len() < rows::MOST { 0 } else { sessions.len().saturating_sub(rows::MOST) };
        let model = Model {
            face: Face::new(&view.snapshot),
            tooltip: menu::tooltip(&view.snapshot),
            entries: menu::entries(&self.rows, unlisted, view, at_login, Timestamp::now()),
        };
        let is_due = is_touched || self.shown.as_ref() != Some(&model);
        is_due.then(|| self.shown.insert(model).clone())
    }

    pub fn interpret(&mut self, gesture: Gesture, now: Instant) -> Option<Action> {
        match gesture {
            Gesture::Click => Some(Action::ShowList),
            Gesture::MiddleClick => Some(Action::OpenMostUrgent),
            Gesture::MenuOpened => {
                (self.open_until, self.is_touched) = (Some(now + MENU_VISIT), true);
                None
            }
            Gesture::Chose(place) => {
                (self.open_until, self.is_touched) = (None, true);
                match self.shown.as_ref()?.entries.get(place)? {
                    _ if self.settled_at.is_some_and(|settled| now < settled) => None,
                    Entry::Item(_, action) => action.clone(),
                    Entry::Check(_, _, action) => Some(action.clone()),
                    Entry::Separator => None,
                }
            }
        }
    }

    /// When `update` has something to do although nothing has changed.
    pub fn deadline(&self) -> Option<Instant> {
        self.open_until
    }
}

#[cfg(test)]
mod tests;
