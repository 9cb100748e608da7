//! Where file events wait for the watcher.

use std::collections::BTreeSet;
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Past this many changed paths, one full scan is cheaper than remembering them.
const CAPACITY: usize = 4096;

/// Collects changed paths from any thread, and wakes the watcher once per batch.
#[derive(Clone)]
pub struct Inbox {
    batch: Arc<Mutex<Batch>>,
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
        Inbox { batch: Arc::default(), wake: Arc::new(wake) }
    }

    pub fn changed(&self, path: PathBuf) {
        let mut batch = self.batch.lock();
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
        if !mem::replace(&mut self.batch.lock().overflowed, true) {
            (self.wake)();
        }
    }

    /// Says how long the watcher will not look. None if it looks as soon as it is woken.
    pub(crate) fn rest(&self, length: Option<Duration>) {
        self.batch.lock().next_look = length.and_then(|length| Instant::now().checked_add(length));
    }

    pub(crate) fn rest_left(&self) -> Option<Duration> {
        self.batch.lock().next_look?.checked_duration_since(Instant::now())
    }

    pub(crate) fn has_paths(&self) -> bool {
        !self.batch.lock().paths.is_empty()
    }

    pub(crate) fn take_paths(&self) -> BTreeSet<PathBuf> {
        mem::take(&mut self.batch.lock().paths)
    }

    pub(crate) fn take_overflow(&self) -> bool {
        let mut batch = self.batch.lock();
        batch.overflowed && mem::take(&mut *batch).overflowed
    }
}
