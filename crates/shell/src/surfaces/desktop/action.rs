//! What the user can ask for. Every surface speaks in these terms.

use std::time::Duration;

use aggregator::{Key, Session, Thread};
use notifier::Alert;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Go to a thread, and acknowledge the handoff that the user was looking at.
    Open(Thread, Option<Key>),
    OpenMostUrgent,
    Dismiss(Key),
    Snooze(Key),
    AcknowledgeAll,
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

    pub fn open_alert(alert: &Alert) -> Action {
        let thread = Thread { provider: alert.provider, id: alert.session.clone(), host: alert.host.clone() };
        Action::Open(thread, Some(alert.key.clone()))
    }
}
