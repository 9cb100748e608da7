//! The operating system's own file events. Each watcher has a source of its own, so that a stream of
//! events for one never queues in front of another's.

mod dispatch;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, UpdatePathsError, Watcher};

use self::dispatch::Dispatch;
use crate::area::Area;
use crate::inbox::Inbox;
use crate::watches::{WatchError, Watches};

pub struct SystemEvents {
    /// None until it is needed, and while the system has no more to give.
    notify: Option<RecommendedWatcher>,
    dispatch: Arc<Dispatch>,
    /// The areas that one watch covers whole. Empty on Linux, where each folder needs its own.
    trees: Vec<PathBuf>,
}

impl SystemEvents {
    pub fn new(areas: &[Area], inbox: Inbox) -> SystemEvents {
        let is_tree = |area: &&Area| area.depth > 0 && !cfg!(target_os = "linux");
        let trees = areas.iter().filter(is_tree).map(|area| area.folder.clone()).collect();
        SystemEvents { notify: None, dispatch: Arc::new(Dispatch::new(areas.to_vec(), inbox)), trees }
    }

    /// Returns the folders for which that failed.
    fn update(&mut self, requests: Vec<PathOp>) -> Vec<(PathBuf, WatchError)> {
        // Each recovery comes here with nothing new, which must not wake the thread.
        if requests.is_empty() {
            return Vec::new();
        }
        let dispatch = self.dispatch.clone();
        // The default mask would report our own reads.
        let config = Config::default().with_event_kinds(EventKindMask::CORE - EventKindMask::MODIFY_META);
        let start = || RecommendedWatcher::new(move |event| dispatch.deliver(event), config).ok();
        self.notify = self.notify.take().or_else(start);
        match &mut self.notify {
            Some(notify) => self.dispatch.keep_awake(|| apply(notify, requests)),
            None => {
                requests.into_iter().map(|request| (request.into_path(), WatchError::Exhausted)).collect()
            }
        }
    }

    /// None for a folder that the watch of its tree covers.
    fn request_for(&self, folder: &Path) -> Option<PathOp> {
        match self.trees.iter().find(|tree| folder.starts_with(tree)) {
            Some(tree) => (tree == folder).then(|| PathOp::watch_recursive(folder)),
            None => Some(PathOp::watch_non_recursive(folder)),
        }
    }
}

impl Watches for SystemEvents {
    fn watch(&mut self, folders: &[&Path]) -> Vec<(PathBuf, WatchError)> {
        self.update(folders.iter().filter_map(|folder| self.request_for(folder)).collect())
    }

    fn unwatch(&mut self, folder: &Path) {
        // This fails for a deleted folder, whose watch is gone already.
        self.update(Vec::from_iter(self.request_for(folder).map(|_| PathOp::unwatch(folder))));
    }

    fn reports_open_files(&self) -> bool {
        cfg!(target_os = "linux")
    }
}

/// notify stops at the first request that fails, so this carries on with the rest.
fn apply(notify: &mut RecommendedWatcher, mut requests: Vec<PathOp>) -> Vec<(PathBuf, WatchError)> {
    let folders: Vec<PathBuf> = requests.iter().map(|request| request.as_path().to_owned()).collect();
    let mut failures = Vec::new();
    while !requests.is_empty()
        && let Err(UpdatePathsError { source, origin, remaining, .. }) = notify.update_paths(requests)
    {
        let is_exhausted = matches!(source.kind, ErrorKind::MaxFilesWatch);
        let error = if is_exhausted { WatchError::Exhausted } else { WatchError::Refused };
        let Some(origin) = origin else { return folders.into_iter().map(|folder| (folder, error)).collect() };
        failures.push((origin.into_path(), error));
        requests = remaining;
    }
    failures
}
