//! `thread-writer-locks/<thread id>.lock`, which is held for as long as a thread is loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::slice;
use std::time::Duration;

use jiff::Timestamp;
use watcher::Steady;

use super::terminals::PROGRAM;
use crate::ids::{Pid, SessionId};
use crate::owner::Sighting;
use crate::process::Presence;
use crate::source::{World, file_name, modified};

/// A lock file is made first and locked afterwards, and the locking makes no event.
const TIME_TO_LOCK: Duration = Duration::from_secs(2);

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

    /// Returns the threads that may just have been loaded.
    pub(super) fn read(&mut self, paths: &[&PathBuf], world: &World) -> BTreeSet<SessionId> {
        let mut new = Vec::new();
        for path in paths {
            let Some(thread) = file_name(path).strip_suffix(".lock").map(SessionId::new) else { continue };
            // Only a lock that is known to be gone has been let go.
            if path.try_exists().is_err_and(|error| error.kind() != ErrorKind::NotADirectory) {
                continue;
            }
            let known = self.locks.remove(&thread).filter(|known| known.holder != Presence::Absent);
            let Some(made) = modified(path) else { continue };
            let lock = known.filter(|known| known.made == made).unwrap_or_else(|| {
                new.push(thread.clone());
                Lock { made, holder: Presence::Unknown, fresh_until: None }
            });
            self.locks.insert(thread, lock);
        }
        self.find_holders(&new, |lock| Some(world.now.place(lock.made) + TIME_TO_LOCK), world);
        new.into_iter().filter(|thread| self.locks[thread].holder != Presence::Absent).collect()
    }

    pub(super) fn check_fresh(&mut self, world: &World) {
        self.find_holders(&self.threads(|lock| lock.fresh_until.is_some()), |lock| lock.fresh_until, world);
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.locks.keys().map(|thread| path_of(&self.folder, thread))
    }

    /// The thread that was loaded last, by whom and when.
    pub(super) fn newest(&self) -> Option<(&SessionId, Pid, Timestamp)> {
        let (thread, lock) = self.locks.iter().max_by_key(|(_, lock)| lock.made)?;
        let Presence::Running(holder) = lock.holder else { return None };
        Some((thread, holder, lock.made))
    }

    pub(super) fn has_fresh(&self) -> bool {
        self.locks.values().any(|lock| lock.fresh_until.is_some())
    }

    pub(super) fn check_processes(&mut self, world: &World) {
        let orphaned =
            self.threads(|lock| matches!(lock.holder, Presence::Running(pid) if world.has_ended(pid)));
        self.find_holders(&orphaned, |_| None, world);
        // Some systems cannot tell a lock that nobody holds from one whose holder is out of sight.
        for (_, lock) in self.locks.iter_mut().filter(|(thread, _)| orphaned.contains(thread)) {
            if lock.holder == Presence::Unknown {
                lock.holder = Presence::Absent;
            }
        }
        // A clean exit must not look like a kill because its file event is still on the way.
        self.locks.retain(|thread, _| !orphaned.contains(thread) || path_of(&self.folder, thread).exists());
    }

    /// A stale lock file can be locked again as it is, which only a new turn gives away.
    pub(super) fn check_stale(&mut self, thread: &SessionId, world: &World) {
        if self.locks.get(thread).is_some_and(|lock| lock.holder == Presence::Absent) {
            self.find_holders(slice::from_ref(thread), |_| None, world);
        }
    }

    pub(super) fn sighting(&self, thread: &SessionId) -> Option<Sighting> {
        self.locks.get(thread).map(|lock| Sighting::Marker { process: lock.holder, since: lock.made })
    }

    fn threads(&self, is_wanted: impl Fn(&Lock) -> bool) -> Vec<SessionId> {
        self.locks.iter().filter(|(_, lock)| is_wanted(lock)).map(|(thread, _)| thread.clone()).collect()
    }

    /// `patience` says until when an absent holder may still be on its way.
    fn find_holders(
        &mut self,
        threads: &[SessionId],
        patience: impl Fn(&Lock) -> Option<Steady>,
        world: &World,
    ) {
        let paths: Vec<PathBuf> = threads.iter().map(|thread| path_of(&self.folder, thread)).collect();
        for (thread, holder) in threads.iter().zip(world.processes.lock_holders(&paths, PROGRAM)) {
            let Some(lock) = self.locks.get_mut(thread) else { continue };
            let is_absent = holder == Presence::Absent;
            let fresh_until = patience(lock).filter(|&until| is_absent && world.now.steady < until);
            // A lock made while we watch whose holder never shows is held out of sight, as in a container.
            let is_unseen = is_absent && fresh_until.or(lock.fresh_until).is_some();
            (lock.holder, lock.fresh_until) =
                (if is_unseen { Presence::Unknown } else { holder }, fresh_until);
        }
    }
}

fn path_of(folder: &Path, thread: &SessionId) -> PathBuf {
    folder.join(format!("{thread}.lock"))
}
