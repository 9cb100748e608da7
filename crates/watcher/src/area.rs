//! How a reader tells the watcher where to look.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// A folder, which need not exist yet, and the files in it that matter.
#[derive(Debug, Clone)]
pub struct Area {
    pub folder: PathBuf,
    /// How many levels of folders below it are always watched.
    pub depth: usize,
    /// Tells the files that matter by their names. A folder just below those that are watched is reported
    /// like a file, so a reader can [follow](Interest) the few that are in use, and not watch them all.
    pub accepts: fn(&str) -> bool,
    /// It holds a few small files that matter however old they are.
    pub is_never_cold: bool,
}

/// What the reader is following, and wants checked even when it is cold or lies deeper than its area.
/// These are lists because they are made after every read, and paths are slow to sort.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Interest {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

impl Area {
    pub(crate) fn wants(&self, file: &Path) -> bool {
        file.file_name().and_then(|name| name.to_str()).is_some_and(self.accepts)
    }
}

/// Whether an error says that a path is not there. Any other leaves that unknown.
pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Calls `found` with each file up to `depth` folders below `folder`, without reading any metadata.
pub fn files_under(folder: &Path, depth: usize, found: &mut impl FnMut(PathBuf)) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_file()) || !path.is_dir() {
            found(path);
        } else if depth > 0 {
            files_under(&path, depth - 1, found);
        }
    }
}
