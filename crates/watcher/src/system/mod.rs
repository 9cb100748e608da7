//! The operating system's own file events. All watchers share one source, and so one thread.

mod dispatch;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, UpdatePathsError, Watcher};
use parking_lot::Mutex;

use self::dispatch::{Dispatch, Ticket};
use crate::area::Area;
use crate::inbox::Inbox;
use crate::watches::{WatchError, Watches};

#[derive(Clone, Default)]
pub struct SystemEvents {
    source: Arc<Mutex<Source>>,
    dispatch: Arc<Dispatch>,
}

#[derive(Default)]
struct Source {
    /// None until it is needed, and while the system has no more to give.
    notify: Option<RecommendedWatcher>,
    /// Several watchers can need one folder, such as the home while a root is missing.
    claims: BTreeSet<(PathBuf, Ticket)>,
}

struct Subscription {
    events: SystemEvents,
    ticket: Ticket,
    /// The areas that one watch covers whole. Empty on Linux, where each folder needs its own.
    trees: Vec<PathBuf>,
}

impl SystemEvents {
    pub fn subscribe(&self, areas: &[Area], inbox: Inbox) -> impl Watches + use<> {
        let is_tree = |area: &&Area| area.depth > 0 && !cfg!(target_os = "linux");
        let trees = areas.iter().filter(is_tree).map(|area| area.folder.clone()).collect();
        Subscription { events: self.clone(), ticket: self.dispatch.add(areas.to_vec(), inbox), trees }
    }

    /// Returns the folders for which that failed.
    fn update(&self, source: &mut Source, requests: Vec<PathOp>) -> Vec<(PathBuf, WatchError)> {
        // Each recovery comes here with nothing new, which must not wake the thread.
        if requests.is_empty() {
            return Vec::new();
        }
        let dispatch = self.dispatch.clone();
        // The default mask would report our own reads.
        let config = Config::default().with_event_kinds(EventKindMask::CORE - EventKindMask::MODIFY_META);
        let start = || RecommendedWatcher::new(move |event| dispatch.deliver(event), config).ok();
        source.notify = source.notify.take().or_else(start);
        match &mut source.notify {
            Some(notify) => self.dispatch.keep_awake(|| apply(notify, requests)),
            None => {
                requests.into_iter().map(|request| (request.into_path(), WatchError::Exhausted)).collect()
            }
        }
    }

    /// Ends the watches of those `folders` that nobody claims any more.
    fn release(&self, source: &mut Source, mut folders: Vec<PathBuf>) {
        folders.retain(|folder| {
            let claim = source.claims.range((folder.clone(), Ticket::FIRST)..).next();
            claim.is_none_or(|(claimed, _)| claimed != folder)
        });
        // This fails for a deleted folder, whose watch is gone already.
        self.update(source, folders.into_iter().map(PathOp::unwatch).collect());
    }
}

impl Watches for Subscription {
    fn watch(&mut self, folders: &[&Path]) -> Vec<(PathBuf, WatchError)> {
        let request = |&folder: &&Path| match self.trees.iter().find(|tree| folder.starts_with(tree)) {
            Some(tree) => (tree == folder).then(|| PathOp::watch_recursive(folder)),
            None => Some(PathOp::watch_non_recursive(folder)),
        };
        let requests: Vec<PathOp> = folders.iter().filter_map(request).collect();
        let source = &mut self.events.source.lock();
        source.claims.extend(requests.iter().map(|request| (request.as_path().to_owned(), self.ticket)));
        self.events.update(source, requests)
    }

    fn unwatch(&mut self, folder: &Path) {
        let source = &mut self.events.source.lock();
        if let Some((folder, _)) = source.claims.take(&(folder.to_owned(), self.ticket)) {
            self.events.release(source, vec![folder]);
        }
    }

    fn reports_open_files(&self) -> bool {
        cfg!(target_os = "linux")
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let source = &mut self.events.source.lock();
        let own = source.claims.extract_if(.., |(_, ticket)| *ticket == self.ticket);
        let folders = own.map(|(folder, _)| folder).collect();
        self.events.release(source, folders);
        self.events.dispatch.remove(self.ticket);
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
