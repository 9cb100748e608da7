//! Where file events wait for the watcher.

use std::collections::BTreeSet;
use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Past this many changed paths, one full scan is cheaper than remembering them.
const CAPACITY: usize = 4096;
/// The time that it takes to hand over the events of one rest.
const HEAD_START: Duration = Duration::from_millis(2);

/// Collects changed paths from any thread, and wakes the watcher once per batch.
#[derive(Clone)]
pub struct Inbox {
    batch: Arc<Mutex<Batch>>,
    rest_ended: Arc<Condvar>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct Batch {
    paths: BTreeSet<PathBuf>,
    overflowed: bool,
    /// Set while the watcher is throttled: it will look at this time, and needs no waking.
    next_look: Option<Instant>,
}

impl Inbox {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Inbox {
        Inbox { batch: Arc::default(), rest_ended: Arc::default(), wake: Arc::new(wake) }
    }

    pub fn changed(&self, path: PathBuf) {
        let mut batch = self.batch();
        if batch.paths.len() >= CAPACITY {
            drop(batch);
            self.overflowed();
        } else if batch.paths.insert(path) && batch.paths.len() == 1 && batch.next_look.is_none() {
            drop(batch);
            (self.wake)();
        }
    }

    /// Events were lost.
    pub fn overflowed(&self) {
        if !mem::replace(&mut self.batch().overflowed, true) {
            (self.wake)();
        }
    }

    /// Says how long the watcher will not look. Zero if it looks as soon as it is woken.
    pub(crate) fn rest(&self, length: Duration) {
        let next_look = Instant::now().checked_add(length).filter(|_| !length.is_zero());
        if mem::replace(&mut self.batch().next_look, next_look).is_some() && next_look.is_none() {
            self.rest_ended.notify_all();
        }
    }

    /// Holds the calling thread until just before the watcher looks. Meanwhile the system merges its
    /// events, which costs far less than waking for each.
    pub(crate) fn share_rest(&self) {
        let batch = self.batch();
        let left = batch.next_look.and_then(|look| look.checked_duration_since(Instant::now() + HEAD_START));
        if let Some(left) = left {
            drop(self.rest_ended.wait_timeout(batch, left));
        }
    }

    pub(crate) fn has_paths(&self) -> bool {
        !self.batch().paths.is_empty()
    }

    pub(crate) fn take_paths(&self) -> BTreeSet<PathBuf> {
        mem::take(&mut self.batch().paths)
    }

    pub(crate) fn take_overflow(&self) -> bool {
        let mut batch = self.batch();
        batch.overflowed && mem::take(&mut *batch).overflowed
    }

    fn batch(&self) -> MutexGuard<'_, Batch> {
        self.batch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
