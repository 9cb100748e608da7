//! What the user can ask for. Every surface speaks in these terms.

use std::time::Duration;

use aggregator::{Key, Session, Thread};
use serde::{Deserialize, Serialize};

use crate::inbox::Card;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Go to a thread, and if that succeeds, mark the handoff that the user was looking at as seen.
    Open(Thread, Option<Key>),
    /// Show the list, which ends the summary that has this key.
    OpenSummary(Key),
    OpenMostUrgent,
    Dismiss(Vec<Key>),
    Snooze(Vec<Key>),
    DismissAll,
    Pause(Option<Duration>),
    Resume,
    Set(Switch, bool),
    ShowList,
    EditSettings,
    ShowLogs,
    Quit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Switch {
    Details,
    Sound,
    StartAtLogin,
}

impl Action {
    pub fn open(session: &Session) -> Action {
        Action::Open(session.thread(), session.key.clone())
    }

    pub fn open_card(card: &Card) -> Action {
        match &card.thread {
            Some(thread) => Action::Open(thread.clone(), Some(card.key.clone())),
            None => Action::OpenSummary(card.key.clone()),
        }
    }
}
