//! The files that were written lately, each as it was last seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// More files than this, warm by their times and of no interest to the reader, are a history that was
/// copied or restored.
const MOST_UNFOLLOWED: usize = 256;

#[derive(Default)]
pub(super) struct Warm {
    files: BTreeMap<PathBuf, Stamp>,
    /// Fingerprints of files whose times are wrong. Each counts as cold until it changes.
    shelved: BTreeSet<u64>,
}

/// The size counts too, since Windows leaves the time of an open file as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stamp {
    size: u64,
    pub(super) modified: Option<SystemTime>,
    pub(super) is_folder: bool,
}

impl Stamp {
    pub(super) fn of(metadata: &Metadata) -> Stamp {
        Stamp { size: metadata.len(), modified: metadata.modified().ok(), is_folder: metadata.is_dir() }
    }
}

impl Warm {
    pub(super) fn get(&self, file: &Path) -> Option<Stamp> {
        self.files.get(file).copied()
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    /// Returns whether the file is new, or has changed.
    pub(super) fn note(&mut self, file: &Path, stamp: Stamp) -> bool {
        let is_news = self.get(file) != Some(stamp);
        if is_news {
            self.files.insert(file.to_owned(), stamp);
        }
        is_news
    }

    pub(super) fn forget(&mut self, file: &Path) -> Option<PathBuf> {
        self.files.remove_entry(file).map(|(file, _)| file)
    }

    pub(super) fn forget_under(&mut self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        self.files.extract_if(.., move |file, _| file.starts_with(folder)).map(|(file, _)| file)
    }

    /// Stops checking the files that the reader has been told of and does not want, if they are many.
    pub(super) fn shelve_surplus(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        if self.files.len() > MOST_UNFOLLOWED
            && self.paths().filter(|file| is_unwanted(file)).count() > MOST_UNFOLLOWED
        {
            let unwanted = self.files.extract_if(.., |file, _| is_unwanted(file));
            self.shelved.extend(unwanted.map(|(file, stamp)| fingerprint(&file, stamp)));
        }
    }

    pub(super) fn is_shelved(&self, file: &Path, stamp: Stamp) -> bool {
        self.shelved.contains(&fingerprint(file, stamp))
    }
}

fn fingerprint(file: &Path, stamp: Stamp) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((file, stamp))
}
