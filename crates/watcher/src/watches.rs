//! The system's file events.

use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, UpdatePathsError, Watcher,
};

use crate::area::Area;
use crate::inbox::Inbox;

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
