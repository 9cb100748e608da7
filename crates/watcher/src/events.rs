//! File events, from the system to the watcher.

use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, UpdatePathsError, Watcher,
};

use crate::area::Area;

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
    fn share_rest(&self) {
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

/// Subscriptions to folders. Their events go to an [`Inbox`].
pub trait Watches: Send {
    /// Returns those that could not be watched.
    fn watch(&mut self, folders: &[&Path]) -> Vec<(PathBuf, WatchError)>;
    fn unwatch(&mut self, folder: &Path);
    /// False where a write to a file that stays open can go unreported.
    fn reports_open_files(&self) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WatchError {
    /// The user's allowance of watches is used up.
    Exhausted,
    Refused,
}

/// The operating system's own file events.
pub struct SystemWatches {
    /// None if the system has no more to give.
    watcher: Option<RecommendedWatcher>,
    /// The areas that one watch covers whole. Empty on Linux, where each folder needs its own.
    trees: Vec<PathBuf>,
    inbox: Inbox,
}

impl SystemWatches {
    pub fn new(areas: &[Area], inbox: Inbox) -> SystemWatches {
        let is_tree = |area: &&Area| area.depth > 0 && !cfg!(target_os = "linux");
        let trees = areas.iter().filter(is_tree).map(|area| area.folder.clone()).collect();
        let (areas, own_inbox) = (areas.to_vec(), inbox.clone());
        let deliver = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                inbox.share_rest();
                // Databases beside the transcripts are written ten times as often as they are.
                let is_write = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
                let matters = |path: &PathBuf| !is_write || areas.iter().any(|area| area.wants(path));
                event.paths.into_iter().filter(matters).for_each(|path| inbox.changed(path));
            }
            _ => inbox.overflowed(),
        };
        // The default mask would report our own reads.
        let config = Config::default().with_event_kinds(EventKindMask::CORE - EventKindMask::MODIFY_META);
        let watcher = RecommendedWatcher::new(deliver, config).ok();
        SystemWatches { watcher, trees, inbox: own_inbox }
    }

    /// The thread that rests is also the one that sets the watches.
    fn awake(&mut self) -> Option<&mut RecommendedWatcher> {
        self.inbox.rest(Duration::ZERO);
        self.watcher.as_mut()
    }
}

impl Watches for SystemWatches {
    fn watch(&mut self, folders: &[&Path]) -> Vec<(PathBuf, WatchError)> {
        let request = |&folder: &&Path| match self.trees.iter().find(|tree| folder.starts_with(tree)) {
            Some(tree) => (tree == folder).then(|| PathOp::watch_recursive(folder)),
            None => Some(PathOp::watch_non_recursive(folder)),
        };
        let (mut requests, mut failures): (Vec<_>, _) =
            (folders.iter().filter_map(request).collect(), Vec::new());
        while !requests.is_empty() {
            let Some(watcher) = self.awake() else {
                return requests
                    .into_iter()
                    .map(|request| (request.into_path(), WatchError::Exhausted))
                    .collect();
            };
            let Err(UpdatePathsError { source, origin, remaining, .. }) = watcher.update_paths(requests)
            else {
                break;
            };
            let is_exhausted = matches!(source.kind, ErrorKind::MaxFilesWatch);
            let error = if is_exhausted { WatchError::Exhausted } else { WatchError::Refused };
            let Some(origin) = origin else {
                return folders.iter().map(|&folder| (folder.to_owned(), error)).collect();
            };
            failures.push((origin.into_path(), error));
            requests = remaining;
        }
        failures
    }

    fn unwatch(&mut self, folder: &Path) {
        if let Some(watcher) = self.awake() {
            // The watch of a deleted folder is gone already.
            watcher.unwatch(folder).ok();
        }
    }

    fn reports_open_files(&self) -> bool {
        cfg!(target_os = "linux")
    }
}
