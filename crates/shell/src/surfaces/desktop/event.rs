//! What can wake the desktop's loop.

use std::future;

use aggregator::Key;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::action::Action;
use super::route::PopUp;
use super::tray::Gesture;

pub enum Event {
    /// The view, the time or something outside.
    Changed,
    Asked(Action),
    Tray(Gesture),
    Failed(PopUp, Vec<Key>),
    /// Something to tell the user, on whichever surface is at hand.
    Notice(String),
    /// The same, in the list, which opens for it.
    ListNotice(String),
    StartsAtLogin(bool),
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
