//! Finds changed files by their metadata, and keeps the watches in step with the folders.
//!
//! Only warm files are remembered, so memory does not grow with the history.

mod folders;
#[cfg(test)]
mod tests;
mod warm;

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, DirEntry};
use std::mem;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use self::folders::Folders;
use self::warm::{Stamp, Warm};
use crate::area::{Area, Interest, is_absence};
use crate::time::{Now, elapsed};
use crate::watches::Watches;

/// A recovery looks at this many quiet folders and cold files, in turn, so that it costs the same
/// however large the history is.
const FOLDERS_PER_RECOVERY: usize = 24;
const SWEPT_PER_RECOVERY: usize = 16;
/// How far below a followed folder to look.
const FOLLOWED_DEPTH: usize = 3;

pub(crate) struct Scanner {
    areas: Vec<Area>,
    horizon: Duration,
    followed_files: HashSet<PathBuf>,
    followed_folders: BTreeSet<PathBuf>,
    folders: Folders,
    warm: Warm,
    last_checked: PathBuf,
    last_swept: PathBuf,
    /// A large folder is swept once enough recoveries have saved up for it.
    saved_for_sweep: usize,
    /// The result of the scan under way.
    changed: BTreeSet<PathBuf>,
}

impl Scanner {
    pub(crate) fn new(areas: Vec<Area>, horizon: Duration, watches: Option<Box<dyn Watches>>) -> Scanner {
        Scanner {
            areas,
            horizon,
            followed_files: HashSet::new(),
            followed_folders: BTreeSet::new(),
            folders: Folders::new(watches),
            warm: Warm::default(),
            last_checked: PathBuf::new(),
            last_swept: PathBuf::new(),
            saved_for_sweep: 0,
            changed: BTreeSet::new(),
        }
    }

    pub(crate) fn everything(&mut self, now: Now) -> BTreeSet<PathBuf> {
        self.changed.extend(mem::take(&mut self.warm).forget_under(Path::new("")));
        self.changed.extend(self.followed_files.iter().cloned());
        self.folders.forget_under(Path::new(""));
        self.check_areas(now);
        mem::take(&mut self.changed)
    }

    /// An event is believed even if the metadata looks the same, since times are coarse.
    pub(crate) fn announced(&mut self, paths: BTreeSet<PathBuf>, now: Now) -> BTreeSet<PathBuf> {
        for path in paths {
            if self.knows(&path) {
                self.changed.insert(path);
                continue;
            }
            // A folder that was deleted and made again has lost its watch.
            self.forget_under(&path);
            if self.areas.iter().any(|area| area.folder.starts_with(&path)) {
                self.check_areas(now);
                continue;
            }
            let Some(area) = self.area_of(&path) else { continue };
            if path.is_dir() && self.reach(area, &path).is_some() {
                self.list(&path, now);
            } else if area.wants(&path) {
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
        let checked = self.check_live(now);
        // Without watches this is the only way to see a new file, and not just a precaution.
        let share = if self.folders.lacks_watches() { usize::MAX } else { FOLDERS_PER_RECOVERY };
        for _ in 0..self.folders.len().min(share) {
            let Some((folder, _)) = self.folders.after(&self.last_checked) else { break };
            if !checked.contains(&folder) {
                self.check_folder(&folder, now);
            }
            self.last_checked = folder;
        }
        self.sweep(now);
        mem::take(&mut self.changed)
    }

    /// Returns the paths that are new to the watcher, and may have changed since the reader saw them.
    pub(crate) fn follow(&mut self, interest: Interest) -> Vec<PathBuf> {
        let old_files = mem::replace(&mut self.followed_files, HashSet::from_iter(interest.files));
        let old_folders = mem::replace(&mut self.followed_folders, BTreeSet::from_iter(interest.folders));
        for folder in old_folders.difference(&self.followed_folders) {
            self.folders.forget_under(folder);
        }
        let files = self.followed_files.difference(&old_files).filter(|file| self.warm.get(file).is_none());
        let folders = self.followed_folders.difference(&old_folders).filter(|folder| folder.is_dir());
        files.chain(folders).cloned().collect()
    }

    pub(crate) fn knows(&self, file: &Path) -> bool {
        self.warm.get(file).is_some_and(|stamp| !stamp.is_folder)
    }

    pub(crate) fn needs_polling(&self) -> bool {
        self.folders.needs_polling()
    }

    pub(crate) fn troubles(&self) -> Vec<String> {
        self.folders.troubles()
    }

    /// Checks the files and folders in which something is most likely to happen, and returns those folders.
    fn check_live(&mut self, now: Now) -> HashSet<PathBuf> {
        self.check_areas(now);
        self.folders.unreadable().iter().for_each(|folder| self.check_folder(folder, now));
        let cold = self.followed_files.iter().filter(|file| self.warm.get(file).is_none());
        let files: Vec<PathBuf> = self.warm.paths().chain(cold).cloned().collect();
        // Where folders are named by date, new files and new folders appear beside the last.
        let last: Vec<PathBuf> =
            self.areas.iter().flat_map(|area| self.folders.way_to_last(&area.folder)).collect();
        let mut checked: HashSet<PathBuf> = self.areas.iter().map(|area| area.folder.clone()).collect();
        files.iter().for_each(|file| self.check_file(file, now));
        for folder in files.iter().filter_map(|file| file.parent()).chain(last.iter().map(PathBuf::as_path)) {
            if checked.insert(folder.to_owned()) {
                self.check_folder(folder, now);
            }
        }
        checked
    }

    /// Appending to a cold file leaves its folder as it was, so only this finds it.
    fn sweep(&mut self, now: Now) {
        let mut budget = mem::take(&mut self.saved_for_sweep) + SWEPT_PER_RECOVERY;
        for _ in 0..self.folders.len() {
            let Some((folder, entries)) = self.folders.after(&self.last_swept) else { break };
            if self.area_of(&folder).is_some_and(|area| !area.is_never_cold) {
                if entries >= budget {
                    self.saved_for_sweep = budget;
                    break;
                }
                budget -= 1 + entries;
                self.list(&folder, now);
            }
            self.folders.retry_watch(&folder);
            self.last_swept = folder;
        }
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
            Ok(_) => self.list(folder, now),
            Err(error) if is_absence(&error) => {
                self.forget_under(folder);
                self.folders.note_absent(folder);
            }
            Err(error) => self.folders.note_unreadable(folder, &error),
        }
    }

    /// Looks at each entry, and goes into folders not seen before.
    fn list(&mut self, folder: &Path, now: Now) {
        let Some(area) = self.area_of(folder).cloned() else { return };
        let mut level = Vec::from_iter(self.reach(&area, folder).map(|reach| (folder.to_owned(), reach)));
        // A level at a time, since one request for many watches costs little more than one for a single.
        while !level.is_empty() {
            let gone = self.folders.enter(level.iter().map(|(folder, _)| folder.as_path()));
            gone.iter().for_each(|folder| self.forget_under(folder));
            for (folder, reach) in mem::take(&mut level) {
                let mut count = 0;
                for entry in self.folders.entries(&folder) {
                    count += 1;
                    let Some(inner) = self.look_at(&entry, &area, now) else { continue };
                    let followed = self.followed_folders.contains(&inner).then_some(FOLLOWED_DEPTH);
                    match reach.checked_sub(1).max(followed) {
                        Some(reach) if !self.folders.contains(&inner) => level.push((inner, reach)),
                        None if area.wants(&inner) => self.check_file(&inner, now),
                        _ => {}
                    }
                }
                self.folders.note_size(&folder, count);
            }
        }
    }

    /// Notes a file that is wanted and warm. Returns a folder's path.
    fn look_at(&mut self, entry: &DirEntry, area: &Area, now: Now) -> Option<PathBuf> {
        let kind = entry.file_type().ok();
        // Nearly every entry is a cold file, and so that case does not even build a path.
        if kind.is_some_and(|kind| kind.is_file()) {
            let is_wanted = entry.file_name().to_str().is_some_and(area.accepts);
            let stamp = Stamp::of(&is_wanted.then(|| entry.metadata())?.ok()?);
            if area.is_never_cold {
                self.note(&entry.path(), stamp);
            } else if !self.is_cold(stamp, area, now) {
                let file = entry.path();
                self.changed.extend(self.warm.note_or_shelve(&file, stamp).then_some(file));
            }
            return None;
        }
        let path = entry.path();
        let may_be_link = kind.is_none_or(|kind| kind.is_symlink());
        if kind.is_some_and(|kind| kind.is_dir()) || may_be_link && is_link_to_other_folder(&path) {
            return Some(path);
        }
        if area.wants(&path) {
            self.check_file(&path, now);
        }
        None
    }

    fn check_file(&mut self, file: &Path, now: Now) {
        let stamp = match fs::metadata(file) {
            Ok(metadata) if metadata.is_file() || metadata.is_dir() => Stamp::of(&metadata),
            Err(error) if !is_absence(&error) => return,
            _ => return self.changed.extend(self.warm.forget(file)),
        };
        let can_be_forgotten = !self.followed_files.contains(file)
            && self.warm.get(file).is_none_or(|known| known == stamp)
            && self.area_of(file).is_some_and(|area| self.is_cold(stamp, area, now));
        if can_be_forgotten {
            self.warm.forget(file);
        } else {
            self.note(file, stamp);
        }
    }

    fn note(&mut self, file: &Path, stamp: Stamp) {
        if self.warm.note(file, stamp) {
            self.changed.insert(file.to_owned());
        }
    }

    fn is_cold(&self, stamp: Stamp, area: &Area, now: Now) -> bool {
        let modified = stamp.modified.and_then(|time| Timestamp::try_from(time).ok());
        !area.is_never_cold && modified.is_some_and(|time| elapsed(time, now.wall) > self.horizon)
    }

    fn forget_under(&mut self, folder: &Path) {
        if self.folders.contains(folder) {
            self.folders.forget_under(folder);
            self.changed.extend(self.warm.forget_under(folder));
        }
    }

    fn area_of(&self, path: &Path) -> Option<&Area> {
        let around = self.areas.iter().filter(|area| path.starts_with(&area.folder));
        around.max_by_key(|area| area.folder.as_os_str().len())
    }

    /// How many levels below `folder` are watched. None if not even the folder itself is.
    fn reach(&self, area: &Area, folder: &Path) -> Option<usize> {
        let from = |(distance, above): (usize, &Path)| {
            let own = (above == area.folder).then_some(area.depth);
            own.max(self.followed_folders.contains(above).then_some(FOLLOWED_DEPTH))?.checked_sub(distance)
        };
        folder.ancestors().enumerate().filter_map(from).max()
    }
}

fn is_link_to_other_folder(link: &Path) -> bool {
    let parent = link.parent().map(Path::canonicalize);
    let (Ok(target), Some(Ok(parent))) = (link.canonicalize(), parent) else { return false };
    target.is_dir() && !parent.starts_with(target)
}
