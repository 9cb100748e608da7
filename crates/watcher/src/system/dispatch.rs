//! Takes each event to the inboxes that it concerns. This runs on notify's thread.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{Event, EventKind};
use parking_lot::{Condvar, Mutex};

use crate::area::Area;
use crate::inbox::Inbox;

/// The time that it takes to hand over the events of one rest.
const HEAD_START: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct Dispatch {
    state: Mutex<State>,
    needed: Condvar,
}

#[derive(Default)]
struct State {
    subscribers: BTreeMap<Ticket, (Vec<Area>, Inbox)>,
    is_needed: bool,
}

/// Tells one subscriber from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(u64);

impl Ticket {
    pub(super) const FIRST: Ticket = Ticket(0);
}

impl Dispatch {
    pub(super) fn add(&self, areas: Vec<Area>, inbox: Inbox) -> Ticket {
        let subscribers = &mut self.state.lock().subscribers;
        let ticket = subscribers.last_key_value().map_or(Ticket::FIRST, |(last, _)| Ticket(last.0 + 1));
        subscribers.insert(ticket, (areas, inbox));
        ticket
    }

    pub(super) fn remove(&self, ticket: Ticket) {
        self.state.lock().subscribers.remove(&ticket);
    }

    /// If a watcher is throttled, this then holds the thread until just before it looks. Meanwhile the
    /// system queues its events, which costs far less than waking for each.
    pub(super) fn deliver(&self, event: notify::Result<Event>) {
        let mut state = self.state.lock();
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            return state.subscribers.values().for_each(|(_, inbox)| inbox.overflowed());
        };
        for path in &event.paths {
            for (areas, inbox) in state.subscribers.values() {
                if areas.iter().any(|area| concerns(area, event.kind, path)) {
                    inbox.changed(path.clone());
                }
            }
        }
        let rest = state.subscribers.values().filter_map(|(_, inbox)| inbox.rest_left()).min();
        if let Some(rest) = rest.and_then(|rest| rest.checked_sub(HEAD_START)) {
            self.needed.wait_while_for(&mut state, |state| !state.is_needed, rest);
        }
    }

    /// The thread that is held is also the one that sets the watches.
    pub(super) fn keep_awake<T>(&self, work: impl FnOnce() -> T) -> T {
        self.state.lock().is_needed = true;
        self.needed.notify_one();
        let result = work();
        self.state.lock().is_needed = false;
        result
    }
}

fn concerns(area: &Area, kind: EventKind, path: &Path) -> bool {
    match kind {
        // Databases beside the transcripts are written ten times as often as they are.
        EventKind::Modify(ModifyKind::Data(_)) => area.wants(path) && path.starts_with(&area.folder),
        _ => path.starts_with(&area.folder) || area.folder.starts_with(path),
    }
}
