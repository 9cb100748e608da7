use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use interprocess::local_socket::tokio::Listener;
use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use tempfile::TempDir;

use crate::app::control::instance::is_at;
use crate::storage::files;
use crate::storage::folders::Folders;

/// The name of a socket that is in a temporary folder.
const IN_TEMPORARY: &str = "yourturn.sock";

pub(super) struct Bound {
    pub(super) listener: Listener,
    pub(super) path: PathBuf,
    file: fs::Metadata,
    _temporary: Option<TempDir>,
}

impl Bound {
    /// `stale` is where a monitor listened that was killed.
    pub(super) fn new(folders: &Folders, stale: Option<&Path>) -> io::Result<Bound> {
        if let Some(stale) = stale.filter(|stale| stale.ends_with(IN_TEMPORARY)) {
            fs::remove_file(stale).ok().and(stale.parent()).map(fs::remove_dir);
        }
        // A socket's path can be about 100 bytes long, and not every file system can hold one.
        Bound::at(usual_path(folders), None).or_else(|_| {
            let folder = tempfile::Builder::new().prefix("yourturn-").tempdir()?;
            Bound::at(folder.path().join(IN_TEMPORARY), Some(folder))
        })
    }

    fn at(path: PathBuf, temporary: Option<TempDir>) -> io::Result<Bound> {
        let folder = path.parent().unwrap_or(&path);
        files::create_private(folder)?;
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
        files::remove(&path).ok();
        // The library would remove the name when the listener ends, even if that has become another's.
        let options =
            ListenerOptions::new().name(path.as_path().to_fs_name::<GenericFilePath>()?).reclaim_name(false);
        let listener = options.create_tokio()?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600))?;
        Ok(Bound { listener, file: fs::metadata(&path)?, path, _temporary: temporary })
    }

    pub(super) fn is_reachable(&self) -> bool {
        is_at(&self.file, &self.path)
            && fs::metadata(&self.path).is_ok_and(|found| found.permissions() == self.file.permissions())
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        if self.is_reachable() {
            fs::remove_file(&self.path).ok();
        }
    }
}

pub(super) fn places_to_look(
    folders: &Folders,
    signposted: impl FnOnce() -> Option<PathBuf>,
) -> impl Iterator<Item = PathBuf> {
    iter::once(usual_path(folders)).chain(iter::once_with(signposted).flatten())
}

fn usual_path(folders: &Folders) -> PathBuf {
    folders.runtime().join(format!("{}.sock", folders.instance()))
}
