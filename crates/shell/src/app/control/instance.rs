//! The locks that make a monitor the only one of its home.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::storage::files;
use crate::storage::folders::Folders;

/// Being the monitor. The system frees the locks however the process ends.
pub struct Instance {
    locks: Vec<(PathBuf, File)>,
}

impl Instance {
    /// None if another monitor runs.
    pub fn claim(folders: &Folders) -> Result<Option<Instance>> {
        let (mut instance, mut failure) = (Instance { locks: Vec::new() }, None);
        for path in lock_files(folders) {
            match instance.lock(&path) {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => {
                    failure = Some(anyhow!("cannot lock {}: {error}", path.display()))
                }
            }
        }
        failure.filter(|_| instance.locks.is_empty()).map_or(Ok(Some(instance)), Err)
    }

    /// Whether a monitor runs, be it one that cannot be reached.
    pub fn is_claimed(folders: &Folders) -> bool {
        let mut locks = lock_files(folders).into_iter().filter(|path| path.is_file()).flat_map(File::open);
        locks.any(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(super) fn is_whole(&self, folders: &Folders) -> bool {
        lock_files(folders).iter().all(|path| self.holds(path))
    }

    /// Makes deleted locks again. False if another monitor has been quicker, and we are left with none.
    pub(super) fn renew(&mut self, folders: &Folders) -> bool {
        self.locks.retain(|(path, lock)| is_open_at(lock, path));
        let outcomes = lock_files(folders).map(|path| self.lock(&path));
        !(self.locks.is_empty()
            && outcomes.iter().any(|outcome| matches!(outcome, Err(TryLockError::WouldBlock))))
    }

    fn holds(&self, path: &Path) -> bool {
        self.locks.iter().any(|(_, lock)| is_open_at(lock, path))
    }

    fn lock(&mut self, path: &Path) -> Result<(), TryLockError> {
        if !self.holds(path) {
            let lock = files::lock_file(path).map_err(TryLockError::Error)?;
            lock.try_lock()?;
            self.locks.push((path.to_owned(), lock));
        }
        Ok(())
    }
}

/// Either is enough. A login over SSH or by cron may have no runtime folder, the state may be on a full disk,
/// and either folder can be deleted.
fn lock_files(folders: &Folders) -> [PathBuf; 2] {
    let name = format!("{}.lock", folders.instance());
    [folders.state(), folders.runtime()].map(|folder| folder.join(&name))
}

fn is_open_at(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|file| is_at(&file, path))
}

/// Whether `path` still names this very file.
pub(super) fn is_at(file: &fs::Metadata, path: &Path) -> bool {
    #[cfg(unix)]
    let identity = |file: &fs::Metadata| {
        use std::os::unix::fs::MetadataExt;
        (file.dev(), file.ino())
    };
    #[cfg(windows)]
    let identity = |file: &fs::Metadata| file.created().ok();
    fs::metadata(path).is_ok_and(|found| identity(&found) == identity(file))
}
