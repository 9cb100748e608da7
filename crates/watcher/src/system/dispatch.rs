//! Takes the events that matter to the inbox. This runs on notify's thread.

use std::path::Path;
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{Event, EventKind};
use parking_lot::{Condvar, Mutex};

use crate::area::Area;
use crate::inbox::Inbox;

/// The time that it takes to hand over the events of one rest.
const HEAD_START: Duration = Duration::from_millis(2);

pub(super) struct Dispatch {
    areas: Vec<Area>,
    inbox: Inbox,
    /// Whether the thread has other work, and so must not be held.
    is_needed: Mutex<bool>,
    needed: Condvar,
}

impl Dispatch {
    pub(super) fn new(areas: Vec<Area>, inbox: Inbox) -> Dispatch {
        Dispatch { areas, inbox, is_needed: Mutex::new(false), needed: Condvar::new() }
    }

    /// If the watcher is throttled, this then holds the thread until just before it looks. Meanwhile the
    /// system queues its events, which costs far less than waking for each.
    pub(super) fn deliver(&self, event: notify::Result<Event>) {
        let Some(Event { kind, paths, .. }) = event.ok().filter(|event| !event.need_rescan()) else {
            return self.inbox.overflowed();
        };
        let matters = |path: &_| self.areas.iter().any(|area| concerns(area, kind, Path::new(path)));
        paths.into_iter().filter(matters).for_each(|path| self.inbox.changed(path));
        if let Some(rest) = self.inbox.rest_left().and_then(|rest| rest.checked_sub(HEAD_START)) {
            self.needed.wait_while_for(&mut self.is_needed.lock(), |is_needed| !*is_needed, rest);
        }
    }

    /// The thread that is held is also the one that sets the watches.
    pub(super) fn keep_awake<T>(&self, work: impl FnOnce() -> T) -> T {
        *self.is_needed.lock() = true;
        self.needed.notify_one();
        let result = work();
        *self.is_needed.lock() = false;
        result
    }
}

fn concerns(area: &Area, kind: EventKind, path: &Path) -> bool {
    match kind {
        // Databases beside the transcripts are written ten times as often as they are. Windows calls a
        // write `Any`.
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any) => {
            area.wants(path) && path.starts_with(&area.folder)
        }
        _ => path.starts_with(&area.folder) || area.folder.starts_with(path),
    }
}
