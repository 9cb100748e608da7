//! What cannot be read is unknown, which is not the same as absent. No event tells when it can be read again.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::mem;
use std::path::{Path, PathBuf};

use watcher::is_absence;

use crate::evidence::Reading;

/// The paths whose last reading failed.
#[derive(Debug, Default)]
pub(crate) struct Unreadable(BTreeMap<PathBuf, ErrorKind>);

impl Unreadable {
    /// Passes on what was read from `path`, and remembers a failure.
    pub(crate) fn note<T>(&mut self, path: &Path, read: io::Result<T>) -> Option<T> {
        read.map_err(|error| self.0.insert(path.to_owned(), error.kind())).ok()
    }

    /// Forgets them, so that they are tried again.
    pub(crate) fn take(&mut self) -> BTreeSet<PathBuf> {
        mem::take(&mut self.0).into_keys().collect()
    }

    pub(crate) fn any(&self, is_wanted: impl Fn(&Path) -> bool) -> bool {
        self.0.keys().any(|path| is_wanted(path))
    }

    /// One file stands for all, since they usually share a cause.
    pub(crate) fn report(&self, reading: &mut Reading) {
        let trouble = |(path, error): (&PathBuf, _)| format!("Cannot read {}: {error}.", path.display());
        reading.troubles.extend(self.0.first_key_value().map(trouble));
    }
}

/// Tells a file that is not there from one that cannot be read.
pub(crate) fn unless_absent<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    match read {
        Err(error) if is_absence(&error) => Ok(None),
        read => read.map(Some),
    }
}
