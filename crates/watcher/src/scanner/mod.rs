//! Finds changed files by their metadata, and keeps the watches in step with the folders.
//!
//! Only warm files are remembered, so memory does not grow with the history.

mod folders;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use self::folders::{Cursor, Folders};
use crate::area::{Area, Interest};
use crate::events::Watches;
use crate::time::Now;

/// A recovery looks at this many quiet folders and cold files, in turn, so that it costs the same
/// however large the history is.
const FOLDERS_PER_RECOVERY: usize = 24;
const SWEPT_PER_RECOVERY: isize = 32;
/// How far below a followed folder to look.
const FOLLOWED_DEPTH: usize = 3;

pub(crate) struct Scanner {
    areas: Vec<Area>,
    horizon: Duration,
    interest: Interest,
    folders: Folders,
    warm: BTreeMap<PathBuf, Stamp>,
    check_cursor: Cursor,
    sweep_cursor: Cursor,
    /// Below zero after a large folder, which the following recoveries pay off.
    sweep_budget: isize,
    /// The result of the scan under way.
    changed: BTreeSet<PathBuf>,
}

/// The size counts too, since Windows leaves the time of an open file as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Stamp {
        Stamp { size: metadata.len(), modified: metadata.modified().ok() }
    }
}

impl Scanner {
    pub(crate) fn new(areas: Vec<Area>, horizon: Duration, watches: Box<dyn Watches>) -> Scanner {
        Scanner {
            areas,
            horizon,
            interest: Interest::default(),
            folders: Folders::new(watches),
            warm: BTreeMap::new(),
            check_cursor: Cursor::default(),
            sweep_cursor: Cursor::default(),
            sweep_budget: 0,
            changed: BTreeSet::new(),
        }
    }

    pub(crate) fn everything(&mut self, now: Now) -> BTreeSet<PathBuf> {
        self.changed.extend(mem::take(&mut self.warm).into_keys());
        self.changed.extend(self.interest.files.iter().cloned());
        self.folders.forget_under(Path::new(""));
        self.check_areas(now);
        mem::take(&mut self.changed)
    }

    /// An event is believed even if the metadata looks the same, since times are coarse.
    pub(crate) fn announced(&mut self, paths: BTreeSet<PathBuf>, now: Now) -> BTreeSet<PathBuf> {
        for path in paths {
            if self.warm.contains_key(&path) {
                self.changed.insert(path);
                continue;
            }
            // A folder that was deleted and made again has lost its watch.
            self.forget_under(&path);
            if self.areas.iter().any(|area| area.folder.starts_with(&path)) {
                self.check_areas(now);
            } else if path.is_dir() {
                self.list(&path, now);
            } else if self.area_of(&path).is_some_and(|area| area.wants(&path)) {
                self.check_file(&path, now);
                self.changed.insert(path);
            }
        }
        mem::take(&mut self.changed)
    }

    pub(crate) fn poll(&mut self, now: Now) -> BTreeSet<PathBuf> {
        self.check_live(now);
        mem::take(&mut self.changed)
    }

    pub(crate) fn recover(&mut self, now: Now) -> BTreeSet<PathBuf> {
        self.check_live(now);
        // Without watches this is the only way to see a new file, and not just a precaution.
        let share = if self.folders.lacks_watches() { usize::MAX } else { FOLDERS_PER_RECOVERY };
        for _ in 0..self.folders.len().min(share) {
            let Some(folder) = self.folders.next(&mut self.check_cursor) else { break };
            self.check_folder(&folder, now);
        }
        // Appending to a cold file leaves its folder as it was, so only a sweep finds that.
        self.sweep_budget = self.sweep_budget.min(0) + SWEPT_PER_RECOVERY;
        for _ in 0..self.folders.len() {
            if self.sweep_budget <= 0 {
                break;
            }
            let Some(folder) = self.folders.next(&mut self.sweep_cursor) else { break };
            self.folders.retry_watch(&folder);
            self.sweep_budget -= 1 + self.list(&folder, now);
        }
        mem::take(&mut self.changed)
    }

    /// Returns the paths that are new to the watcher, and may have changed since the reader saw them.
    pub(crate) fn follow(&mut self, interest: Interest) -> Vec<PathBuf> {
        let old = mem::replace(&mut self.interest, interest);
        for folder in old.folders.difference(&self.interest.folders) {
            self.folders.forget_under(folder);
        }
        let files = self.interest.files.difference(&old.files).filter(|file| !self.warm.contains_key(*file));
        let folders = self.interest.folders.difference(&old.folders).filter(|folder| folder.is_dir());
        files.chain(folders).cloned().collect()
    }

    pub(crate) fn needs_polling(&self) -> bool {
        self.folders.needs_polling()
    }

    pub(crate) fn troubles(&self) -> Vec<String> {
        self.folders.troubles()
    }

    /// The files and folders in which something is most likely to happen.
    fn check_live(&mut self, now: Now) {
        self.check_areas(now);
        let files: Vec<PathBuf> = self.warm.keys().cloned().collect();
        // Where folders are named by date, new files and new folders appear beside the last.
        let last: Vec<PathBuf> =
            self.areas.iter().flat_map(|area| self.folders.way_to_last(&area.folder)).collect();
        let folders: BTreeSet<&Path> =
            files.iter().filter_map(|file| file.parent()).chain(last.iter().map(PathBuf::as_path)).collect();
        files.iter().for_each(|file| self.check_file(file, now));
        folders.into_iter().for_each(|folder| self.check_folder(folder, now));
    }

    fn check_areas(&mut self, now: Now) {
        let folders: Vec<PathBuf> = self.areas.iter().map(|area| area.folder.clone()).collect();
        folders.iter().for_each(|folder| self.check_folder(folder, now));
        // One that appears between the look and the watch would otherwise wait for the recovery.
        if self.folders.await_missing(&folders) {
            folders.iter().for_each(|folder| self.check_folder(folder, now));
        }
    }

    fn check_folder(&mut self, folder: &Path, now: Now) {
        match fs::metadata(folder) {
            Ok(metadata) if self.folders.is_unchanged(folder, &metadata) => {}
            Ok(_) => drop(self.list(folder, now)),
            Err(error) => {
                self.forget_under(folder);
                if self.areas.iter().any(|area| area.folder == folder) {
                    self.folders.note_absent(folder, error.kind());
                }
            }
        }
    }

    /// Looks at each entry, and goes into folders not seen before. Returns how many entries there were.
    fn list(&mut self, folder: &Path, now: Now) -> isize {
        let Some(area) = self.area_of(folder).filter(|area| self.reaches(area, folder)).cloned() else {
            return 0;
        };
        let Some(entries) = self.folders.enter(folder) else {
            self.forget_under(folder);
            return 0;
        };
        let mut count = 0;
        for entry in entries {
            count += 1;
            let (path, kind) = (entry.path(), entry.file_type());
            if kind.as_ref().is_ok_and(|kind| kind.is_file()) {
                if let Some(Ok(metadata)) = area.wants(&path).then(|| entry.metadata()) {
                    self.note(&path, &metadata, area.is_never_cold, now);
                }
            } else if kind.is_ok_and(|kind| kind.is_dir()) || is_link_to_other_folder(&path, folder) {
                if !self.folders.contains(&path) {
                    self.list(&path, now);
                }
            } else if area.wants(&path) {
                self.check_file(&path, now);
            }
        }
        count
    }

    fn check_file(&mut self, file: &Path, now: Now) {
        let is_never_cold = self.area_of(file).is_some_and(|area| area.is_never_cold);
        match fs::metadata(file) {
            Ok(metadata) if metadata.is_file() => self.note(file, &metadata, is_never_cold, now),
            _ => self.changed.extend(self.warm.remove_entry(file).map(|(file, _)| file)),
        }
    }

    fn note(&mut self, file: &Path, metadata: &Metadata, is_never_cold: bool, now: Now) {
        let stamp = Stamp::of(metadata);
        let known = self.warm.get(file).copied();
        let modified = stamp.modified.and_then(|time| Timestamp::try_from(time).ok());
        let is_cold =
            modified.is_some_and(|time| now.place(time) + self.horizon < now.steady) && !is_never_cold;
        if is_cold && known.is_none_or(|known| known == stamp) && !self.interest.files.contains(file) {
            self.warm.remove(file);
        } else if known != Some(stamp) {
            self.warm.insert(file.to_owned(), stamp);
            self.changed.insert(file.to_owned());
        }
    }

    fn forget_under(&mut self, folder: &Path) {
        if self.folders.contains(folder) {
            self.folders.forget_under(folder);
            let gone = self.warm.extract_if(.., |file, _| file.starts_with(folder));
            self.changed.extend(gone.map(|(file, _)| file));
        }
    }

    fn area_of(&self, path: &Path) -> Option<&Area> {
        let around = self.areas.iter().filter(|area| path.starts_with(&area.folder));
        around.max_by_key(|area| area.folder.as_os_str().len())
    }

    fn reaches(&self, area: &Area, folder: &Path) -> bool {
        folder.ancestors().take(area.depth + 1).any(|above| above == area.folder)
            || folder.ancestors().take(FOLLOWED_DEPTH + 1).any(|above| self.interest.folders.contains(above))
    }
}

fn is_link_to_other_folder(link: &Path, parent: &Path) -> bool {
    let (Ok(target), Ok(parent)) = (link.canonicalize(), parent.canonicalize()) else { return false };
    target.is_dir() && !parent.starts_with(target)
}
