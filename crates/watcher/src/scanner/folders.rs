//! The folders that are being watched.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirEntry, Metadata};
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{io, mem};

use crate::area::is_absence;
use crate::watches::{WatchError, Watches};

const OUT_OF_WATCHES: &str = "The system has no file watches left, so files are polled. On Linux, raise \
    fs.inotify.max_user_watches and fs.inotify.max_user_instances with sysctl.";

pub(super) struct Folders {
    /// None for a single look, which remembers no folder either.
    watches: Option<Box<dyn Watches>>,
    /// Each as it was when it was last listed.
    known: BTreeMap<PathBuf, Listing>,
    unwatched: BTreeMap<PathBuf, WatchError>,
    unreadable: BTreeMap<PathBuf, String>,
    /// Watched only to see a missing area appear below them.
    awaiting: BTreeSet<PathBuf>,
}

struct Listing {
    /// It tells a folder from another that has taken its name.
    created: Option<SystemTime>,
    modified: Option<SystemTime>,
    entries: usize,
}

impl Folders {
    pub(super) fn new(watches: Option<Box<dyn Watches>>) -> Folders {
        Folders {
            watches,
            known: BTreeMap::new(),
            unwatched: BTreeMap::new(),
            unreadable: BTreeMap::new(),
            awaiting: BTreeSet::new(),
        }
    }

    /// Watches folders that are about to be listed, so that no entry falls between the two. Returns those
    /// that are gone.
    pub(super) fn enter<'a>(&mut self, folders: impl Iterator<Item = &'a Path>) -> Vec<&'a Path> {
        let Some(watches) = &mut self.watches else { return Vec::new() };
        let (mut new, mut gone) = (Vec::new(), Vec::new());
        for folder in folders {
            let metadata = match fs::metadata(folder) {
                Ok(metadata) if metadata.is_dir() => metadata,
                // Listing it will fail too, and say why.
                Err(error) if !is_absence(&error) => continue,
                _ => {
                    gone.push(folder);
                    continue;
                }
            };
            let (created, modified) = (metadata.created().ok(), metadata.modified().ok());
            match self.known.insert(folder.to_owned(), Listing { created, modified, entries: 0 }) {
                None => new.push(folder),
                // A watch stays with the old folder, as when one above it was renamed.
                Some(before) if before.created != created => {
                    watches.unwatch(folder);
                    new.push(folder);
                }
                Some(_) => {}
            }
        }
        self.watch(&new);
        gone
    }

    pub(super) fn entries(&mut self, folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
        let entries = fs::read_dir(folder);
        match &entries {
            Err(error) if !is_absence(error) => self.note_unreadable(folder, error),
            _ => drop(self.unreadable.remove(folder)),
        }
        entries.into_iter().flatten().map_while(Result::ok)
    }

    pub(super) fn note_size(&mut self, folder: &Path, entries: usize) {
        self.known.get_mut(folder).into_iter().for_each(|listing| listing.entries = entries);
    }

    /// What it holds is unknown, which must not pass for nothing. It counts as changed until it is listed.
    pub(super) fn note_unreadable(&mut self, folder: &Path, why: &io::Error) {
        self.unreadable.insert(folder.to_owned(), why.to_string());
    }

    pub(super) fn note_absent(&mut self, folder: &Path) {
        self.unreadable.remove(folder);
    }

    pub(super) fn unreadable(&self) -> Vec<PathBuf> {
        self.unreadable.keys().cloned().collect()
    }

    pub(super) fn retry_watch(&mut self, folder: &Path) {
        if self.unwatched.remove(folder).is_some() {
            self.watch(&[folder]);
        }
    }

    pub(super) fn forget_under(&mut self, top: &Path) {
        let below = self.known.range::<Path, _>((Included(top), Unbounded)).map(|(folder, _)| folder);
        let gone: Vec<PathBuf> = below.take_while(|folder| folder.starts_with(top)).cloned().collect();
        for folder in gone {
            self.unwatch(&folder);
            self.known.remove(&folder);
            self.unreadable.remove(&folder);
        }
    }

    /// Watches the folder above each area that does not exist. Returns whether a watch is new.
    pub(super) fn await_missing(&mut self, areas: &[PathBuf]) -> bool {
        // Where files are polled anyway, a missing area is found that way.
        let has_events = self.watches.as_ref().is_some_and(|watches| watches.reports_open_files());
        let missing = areas.iter().filter(|area| has_events && !self.contains(area));
        let above = missing.filter_map(|area| area.ancestors().skip(1).take(2).find(|above| above.is_dir()));
        let wanted: BTreeSet<PathBuf> =
            above.filter(|above| !self.contains(above)).map(Path::to_owned).collect();
        let awaited = mem::take(&mut self.awaiting);
        for folder in awaited.difference(&wanted) {
            if !self.contains(folder) {
                self.unwatch(folder);
            }
        }
        let added: Vec<&Path> = wanted.difference(&awaited).map(PathBuf::as_path).collect();
        self.watch(&added);
        let is_new = !added.is_empty();
        self.awaiting = wanted;
        is_new
    }

    pub(super) fn contains(&self, folder: &Path) -> bool {
        self.known.contains_key(folder)
    }

    pub(super) fn is_unchanged(&self, folder: &Path, metadata: &Metadata) -> bool {
        let listing = self.known.get(folder).filter(|_| !self.unreadable.contains_key(folder));
        listing.is_some_and(|Listing { created, modified, .. }| {
            modified.is_some() && (*created, *modified) == (metadata.created().ok(), metadata.modified().ok())
        })
    }

    pub(super) fn len(&self) -> usize {
        self.known.len()
    }

    /// The next in the round of all folders, and how many entries it had.
    pub(super) fn after(&self, folder: &Path) -> Option<(PathBuf, usize)> {
        let mut later = self.known.range::<Path, _>((Excluded(folder), Unbounded));
        let (next, listing) = later.next().or_else(|| self.known.first_key_value())?;
        Some((next.clone(), listing.entries))
    }

    /// The last folder below `top` by name, and those between the two.
    pub(super) fn way_to_last(&self, top: &Path) -> Vec<PathBuf> {
        let end = top.join(char::MAX.to_string());
        let last = self.known.range::<Path, _>((Excluded(top), Excluded(end.as_path()))).next_back();
        last.into_iter()
            .flat_map(|(last, _)| last.ancestors().take_while(|&above| above != top))
            .map(Path::to_owned)
            .collect()
    }

    pub(super) fn lacks_watches(&self) -> bool {
        !self.unwatched.is_empty()
    }

    pub(super) fn needs_polling(&self) -> bool {
        self.lacks_watches() || self.watches.as_ref().is_some_and(|watches| !watches.reports_open_files())
    }

    pub(super) fn troubles(&self) -> Vec<String> {
        let is_exhausted = self.unwatched.values().any(|error| *error == WatchError::Exhausted);
        let unreadable = self.unreadable.first_key_value();
        let unreadable =
            unreadable.map(|(folder, error)| format!("Cannot read {}: {error}.", folder.display()));
        is_exhausted.then(|| OUT_OF_WATCHES.to_owned()).into_iter().chain(unreadable).collect()
    }

    fn watch(&mut self, folders: &[&Path]) {
        self.unwatched.extend(self.watches.iter_mut().flat_map(|watches| watches.watch(folders)));
    }

    fn unwatch(&mut self, folder: &Path) {
        self.watches.iter_mut().for_each(|watches| watches.unwatch(folder));
        self.unwatched.remove(folder);
    }
}
