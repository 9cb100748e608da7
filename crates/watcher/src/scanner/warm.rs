//! The files that were written lately, each as it was last seen.

use std::collections::{BTreeSet, HashMap};
use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// More warm files than this are most likely a history that was copied or restored.
const MOST: usize = 256;

#[derive(Default)]
pub(super) struct Warm {
    files: HashMap<PathBuf, Stamp>,
    /// Fingerprints of the files beyond that, which were reported once.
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
        self.files.extract_if(move |file, _| file.starts_with(folder)).map(|(file, _)| file)
    }

    /// For a file that is warm only by its time. Returns whether it is new, or has changed. Past a certain
    /// number such files are not checked any more, until they change or the reader follows them.
    pub(super) fn note_or_shelve(&mut self, file: &Path, stamp: Stamp) -> bool {
        match self.files.contains_key(file) || self.files.len() < MOST && !self.is_shelved(file, stamp) {
            true => self.note(file, stamp),
            false => self.shelved.insert(fingerprint(file, stamp)),
        }
    }

    fn is_shelved(&self, file: &Path, stamp: Stamp) -> bool {
        self.shelved.contains(&fingerprint(file, stamp))
    }
}

fn fingerprint(file: &Path, stamp: Stamp) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((file, stamp))
}
