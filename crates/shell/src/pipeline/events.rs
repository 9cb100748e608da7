//! The event stream.

use std::sync::Arc;

use aggregator::Snapshot;
use notifier::{Alert, Notice, Retraction};
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, watch};

use super::view::View;

/// One line of `watch --json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Snapshot(Arc<Snapshot>),
    Alert(Alert),
    Retract(Retraction),
}

/// One reader's place in the stream. A slow reader skips snapshots and holds nobody up.
pub struct Events {
    view: watch::Receiver<View>,
    notices: broadcast::Receiver<Box<Notice>>,
    last: Option<Arc<Snapshot>>,
}

impl Events {
    pub(super) fn new(view: watch::Receiver<View>, notices: broadcast::Receiver<Box<Notice>>) -> Events {
        Events { view, notices, last: None }
    }

    /// None if the reader has fallen so far behind that alerts were lost.
    pub async fn next(&mut self) -> Option<Event> {
        loop {
            let snapshot = self.view.borrow_and_update().snapshot.clone();
            if self.last.as_ref().is_none_or(|last| !Arc::ptr_eq(last, &snapshot)) {
                self.last = Some(snapshot.clone());
                return Some(Event::Snapshot(snapshot));
            }
            tokio::select! {
                // A snapshot goes before the notices that follow from it.
                biased;
                changed = self.view.changed() => changed.ok()?,
                notice = self.notices.recv() => return notice.ok().map(|notice| Event::from(*notice)),
            }
        }
    }
}

impl From<Notice> for Event {
    fn from(notice: Notice) -> Event {
        match notice {
            Notice::Alert(alert) => Event::Alert(alert),
            Notice::Retract(retraction) => Event::Retract(retraction),
        }
    }
}
