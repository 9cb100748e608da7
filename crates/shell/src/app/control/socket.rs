//! The lock that makes a monitor the only one, and the socket that only its user can reach.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};

use crate::storage::files;
use crate::storage::folders::Folders;

/// What every Unix accepts as the path of a socket.
const LONGEST_PATH: usize = 100;

/// Being the monitor. The system frees the lock however the process ends.
pub struct Instance {
    _lock: File,
}

impl Instance {
    /// None if another monitor runs.
    pub fn claim(folders: &Folders) -> Result<Option<Instance>> {
        // The lock is with the state, since a login over SSH or by cron may have no runtime folder. The
        // runtime folder is in memory, and so still works when the disk is full.
        let (file, spare) =
            (own_file(&folders.state(), folders, "lock"), own_file(folders.runtime(), folders, "lock"));
        let lock = files::lock_file(&file).or_else(|_| files::lock_file(&spare));
        let lock = lock.with_context(|| format!("cannot make {}", file.display()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Instance { _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", file.display()))
            }
        }
    }

    pub(super) fn listen(&self, folders: &Folders) -> Result<Listener> {
        let mut path = usual_path(folders);
        if path.as_os_str().len() > LONGEST_PATH {
            path = tempfile::tempdir()?.keep().join("control.sock");
        }
        let listener = bind(&path).with_context(|| format!("cannot listen at {}", path.display()))?;
        let signpost = own_file(&folders.state(), folders, "address");
        let address = path.to_string_lossy();
        if fs::read_to_string(&signpost).ok().as_deref() != Some(&address) {
            // Without it, only commands with another environment miss the monitor.
            files::write_atomically(&signpost, address.as_bytes()).ok();
        }
        Ok(listener)
    }
}

/// None if no monitor runs.
pub(super) async fn connect(folders: &Folders) -> Option<Stream> {
    let connect =
        async |path: PathBuf| Stream::connect(path.to_fs_name::<GenericFilePath>().ok()?).await.ok();
    match connect(usual_path(folders)).await {
        None => {
            connect(fs::read_to_string(own_file(&folders.state(), folders, "address")).ok()?.into()).await
        }
        stream => stream,
    }
}

fn own_file(folder: &Path, folders: &Folders, extension: &str) -> PathBuf {
    folder.join(format!("{}.{extension}", folders.instance()))
}

fn usual_path(folders: &Folders) -> PathBuf {
    if cfg!(windows) {
        format!(r"\\.\pipe\yourturn-{}", folders.instance()).into()
    } else {
        own_file(folders.runtime(), folders, "sock")
    }
}

#[cfg(unix)]
fn bind(path: &Path) -> io::Result<Listener> {
    use std::os::unix::fs::PermissionsExt;
    let folder = path.parent().unwrap_or(path);
    files::create_private(folder)?;
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    // We hold the lock, so a socket that is there is stale.
    let listener = ListenerOptions::new()
        .name(path.to_fs_name::<GenericFilePath>()?)
        .try_overwrite(true)
        .create_tokio()?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o600))?;
    Ok(listener)
}

#[cfg(windows)]
fn bind(path: &Path) -> io::Result<Listener> {
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;
    // All access for the pipe's owner, and none for anybody else.
    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    ListenerOptions::new()
        .name(path.to_fs_name::<GenericFilePath>()?)
        .security_descriptor(owner_only)
        .create_tokio()
}
