//! What can wake the desktop's loop.

use std::future;

use aggregator::Key;
use strum::Display;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::action::Action;

pub enum Event {
    /// The view, the time or something outside.
    Changed,
    /// A tray or a notification daemon has come or gone, or the session bus itself.
    #[cfg_attr(any(target_os = "macos", windows), expect(dead_code))]
    ServicesChanged,
    Asked(Action),
    /// The desktop's leave to bring a window to the front, which comes just before the click that earned it.
    Token(String),
    IconShown,
    Tray(Gesture),
    Shown(PopUp, Vec<Key>),
    Failed(PopUp, Vec<Key>),
    /// Something to tell the user, on whichever surface is at hand.
    Notice(String),
    /// The same, in the list, which opens for it.
    ListNotice(String),
    StartsAtLogin(bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum PopUp {
    Panel,
    Banner,
}

/// What the user does with the tray icon.
#[derive(Debug, Clone, Copy)]
pub enum Gesture {
    Click,
    MiddleClick,
    MenuOpened,
    /// The menu's entry with this number.
    Chose(usize),
}

#[derive(Clone)]
pub struct Events(pub mpsc::UnboundedSender<Event>);

impl Events {
    /// Nobody listens once the user has quit, and then it does not matter.
    pub fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }
}

/// Waits for ever if there is no deadline.
pub async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => future::pending().await,
    }
}
