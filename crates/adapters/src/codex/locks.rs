//! `thread-writer-locks/<thread id>.lock`, which is held for as long as a thread is loaded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use watcher::Steady;

use crate::ids::{Pid, SessionId};
use crate::owner::Sighting;
use crate::parser::{World, file_name, modified};
use crate::process::{Claim, Presence};

/// A lock file is made first and locked afterwards, and the locking makes no event.
const TIME_TO_LOCK: Duration = Duration::from_secs(2);
const FEW_LOCKS: usize = 8;

pub(super) struct Locks {
    pub(super) folder: PathBuf,
    locks: BTreeMap<SessionId, Lock>,
}

struct Lock {
    made: Timestamp,
    holder: Presence,
    /// Until when an absent holder may still be on its way.
    fresh_until: Option<Steady>,
}

pub(super) fn is_lock(name: &str) -> bool {
    name.ends_with(".lock")
}

impl Locks {
    pub(super) fn new(folder: PathBuf) -> Locks {
        Locks { folder, locks: BTreeMap::new() }
    }

    /// Returns the thread if it may just have been loaded.
    pub(super) fn read(&mut self, path: &Path, world: &World) -> Option<SessionId> {
        let thread = SessionId::new(file_name(path).strip_suffix(".lock")?);
        let Some(made) = modified(path) else { return self.locks.remove(&thread).and(None) };
        if self.locks.get(&thread).is_some_and(|known| known.made == made && known.holder != Presence::Absent)
        {
            return None;
        }
        // Linux takes some 15 ms to list its locks, which pays only if there are many. Otherwise it is
        // quicker to find the process that has the file open.
        let opener =
            (self.locks.len() < FEW_LOCKS).then(|| world.processes.writer(path, super::PROVIDER.name));
        let mut lock = Lock { made, holder: opener.unwrap_or(Presence::Unknown), fresh_until: None };
        if !matches!(lock.holder, Presence::Running(_)) {
            lock.find_holder(path, world.now.place(made) + TIME_TO_LOCK, world);
        }
        let is_loaded = lock.holder != Presence::Absent;
        self.locks.insert(thread.clone(), lock);
        is_loaded.then_some(thread)
    }

    pub(super) fn check_fresh(&mut self, world: &World) {
        for (thread, lock) in &mut self.locks {
            if let Some(fresh_until) = lock.fresh_until {
                lock.find_holder(&path_of(&self.folder, thread), fresh_until, world);
            }
        }
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.locks.keys().map(|thread| path_of(&self.folder, thread))
    }

    pub(super) fn has_fresh(&self) -> bool {
        self.locks.values().any(|lock| lock.fresh_until.is_some())
    }

    pub(super) fn check_processes(&mut self, world: &World) {
        self.locks.retain(|thread, lock| match lock.holder {
            Presence::Running(pid) if has_ended(pid, world) => {
                let path = path_of(&self.folder, thread);
                lock.find_holder(&path, Steady::START, world);
                // A clean exit must not look like a kill because its file event is still on the way.
                path.exists()
            }
            _ => true,
        });
    }

    /// A stale lock file can be locked again as it is, which only a new turn gives away.
    pub(super) fn check_stale(&mut self, thread: &SessionId, world: &World) {
        if let Some(lock) = self.locks.get_mut(thread).filter(|lock| lock.holder == Presence::Absent) {
            lock.find_holder(&path_of(&self.folder, thread), Steady::START, world);
        }
    }

    pub(super) fn sighting(&self, thread: &SessionId) -> Option<Sighting> {
        self.locks.get(thread).map(|lock| Sighting::Marker { process: lock.holder, since: lock.made })
    }
}

impl Lock {
    fn find_holder(&mut self, path: &Path, fresh_until: Steady, world: &World) {
        let holder = world.processes.lock_holder(path);
        let is_on_its_way = holder == Presence::Absent && world.now.steady < fresh_until;
        // A lock made while we watch whose holder never shows is held out of sight, as in a container.
        self.holder = if is_on_its_way || holder == Presence::Absent && self.fresh_until.is_some() {
            Presence::Unknown
        } else {
            holder
        };
        self.fresh_until = is_on_its_way.then_some(fresh_until);
    }
}

/// Holders are checked too often for a pid to be reused in between.
pub(super) fn has_ended(pid: Pid, world: &World) -> bool {
    world.processes.check(&Claim { pid, made_at: None, start_ticks: None, domain: None }) == Presence::Absent
}

fn path_of(folder: &Path, thread: &SessionId) -> PathBuf {
    folder.join(format!("{thread}.lock"))
}
