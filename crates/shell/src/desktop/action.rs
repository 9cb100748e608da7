//! What the user can ask for. Every surface speaks in these terms.

use std::time::Duration;

use adapters::{Provider, SessionId};
use aggregator::{Host, Key, Session};
use notifier::Alert;

use super::window::protocol::FromWindow;

#[derive(Debug, Clone, PartialEq, Eq)]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    Details,
    Sound,
    StartAtLogin,
}

/// Names a session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Thread {
    provider: Provider,
    id: SessionId,
    host: Option<Host>,
}

impl Action {
    pub fn open(session: &Session) -> Action {
        Action::Open(Thread::of(session), session.key.clone())
    }

    pub fn open_alert(alert: &Alert) -> Action {
        let thread = Thread { provider: alert.provider, id: alert.session.clone(), host: alert.host.clone() };
        Action::Open(thread, Some(alert.key.clone()))
    }

    pub fn from_window(message: FromWindow) -> Option<Action> {
        Some(match message {
            FromWindow::Shown => return None,
            FromWindow::Open { provider, session, host, key } => {
                Action::Open(Thread { provider, id: session, host }, key)
            }
            FromWindow::Dismiss(key) => Action::Dismiss(key),
            FromWindow::Snooze(key) => Action::Snooze(key),
            FromWindow::AcknowledgeAll => Action::AcknowledgeAll,
            FromWindow::Pause => Action::Pause(None),
            FromWindow::Resume => Action::Resume,
        })
    }
}

impl Thread {
    pub fn of(session: &Session) -> Thread {
        Thread { provider: session.provider, id: session.id.clone(), host: session.host.clone() }
    }

    pub fn is(&self, session: &Session) -> bool {
        self.id == session.id && self.provider == session.provider && self.host == session.host
    }
}
