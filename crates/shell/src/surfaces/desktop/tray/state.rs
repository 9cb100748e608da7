//! What the tray shows, and what a click on it means. No row moves under the user's pointer.

use std::sync::Arc;
use std::time::Duration;

use aggregator::Session;
use jiff::Timestamp;
use tokio::time::Instant;

use super::menu::{self, Entry};
use crate::inbox::{Inbox, Row};
use crate::pipeline::View;
use crate::surfaces::desktop::draw::icon::Face;
use crate::surfaces::desktop::messages::{Action, Gesture};

#[derive(Default)]
pub struct State {
    shown: Option<Model>,
    rows: Vec<Row>,
    /// Rows stay where they are until then, because the menu is open.
    pub open_until: Option<Instant>,
    /// A click before then was aimed at what the menu showed before its rows moved.
    settled_at: Option<Instant>,
    /// The menu has just been opened or clicked. Rows held since an earlier visit catch up then, and a
    /// check mark that has flipped by itself is set again.
    is_touched: bool,
}

/// Everything that the tray shows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Model {
    pub face: Face,
    pub tooltip: String,
    pub entries: Vec<Entry>,
}

/// Nothing says when the menu closes without a choice, so it is taken to be open for this long.
pub const MENU_VISIT: Duration = Duration::from_secs(15);
pub const REACTION_TIME: Duration = Duration::from_millis(400);

impl State {
    /// What to show, if that has changed.
    pub fn update(&mut self, view: &View, at_login: bool, now: Instant) -> Option<Model> {
        let inbox = Inbox::new(view.snapshot.clone());
        self.open_until = self.open_until.filter(|&until| now < until);
        let is_touched = std::mem::take(&mut self.is_touched);
        let rows: Vec<Row> = match self.open_until.is_some() && !is_touched {
            true => self.rows.iter().map(|row| in_place(row, &inbox)).collect(),
            false => inbox.rows.iter().take(menu::MOST_ROWS).cloned().collect(),
        };
        let thread = |row: &Row| row.session.thread();
        if !rows.iter().map(thread).eq(self.rows.iter().map(thread)) {
            self.settled_at = Some(now + REACTION_TIME);
        }
        self.rows = rows;

        let model = Model {
            face: Face::new(&inbox),
            tooltip: menu::tooltip(&inbox),
            entries: menu::entries(&self.rows, view, at_login, Timestamp::now()),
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
            Gesture::Chose(number) => {
                (self.open_until, self.is_touched) = (None, true);
                match menu::numbered(&self.shown.as_ref()?.entries).get(number)? {
                    _ if self.settled_at.is_some_and(|settled| now < settled) => None,
                    Entry::Item(_, action) => action.clone(),
                    Entry::Check(_, _, action) => Some(action.clone()),
                    Entry::Separator | Entry::Submenu(..) => None,
                }
            }
        }
    }
}

/// The same session brought up to date. One that has gone keeps its place, as idle.
fn in_place(row: &Row, inbox: &Inbox) -> Row {
    let thread = row.session.thread();
    inbox.rows.iter().find(|now| now.session.is(&thread)).cloned().unwrap_or_else(|| {
        let idle = Session::new(thread.provider, thread.id, aggregator::State::Idle, row.session.since);
        Row::new(Arc::new(Session { host: thread.host, label: Some(row.label.clone()), ..idle }), false)
    })
}
