//! The socket that only the monitor's user can reach, and the signpost that says where it is.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use interprocess::local_socket::GenericFilePath;
use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::tokio::prelude::*;

use self::system::Bound;
use crate::storage::files;
use crate::storage::folders::Folders;

/// Dropping it leaves no file behind.
pub(super) struct Socket {
    bound: Bound,
    signpost: PathBuf,
}

impl Socket {
    /// Only the holder of the [`Instance`](super::Instance) may call this, since it takes what is there for stale.
    pub(super) fn open(folders: &Folders) -> Result<Socket> {
        let signpost = signpost(folders);
        let bound =
            Bound::new(folders, address_on(&signpost).as_deref()).context("cannot listen for commands")?;
        let socket = Socket { bound, signpost };
        socket.put_up_signpost();
        Ok(socket)
    }

    pub(super) async fn accept(&self) -> io::Result<Stream> {
        self.bound.listener.accept().await
    }

    pub(super) fn is_whole(&self) -> bool {
        self.bound.is_reachable() && self.is_signposted()
    }

    /// Makes again whatever has been deleted. Connections that are open stay so.
    pub(super) fn mend(&mut self, folders: &Folders) {
        if !self.bound.is_reachable()
            && let Ok(bound) = Bound::new(folders, None)
        {
            tracing::warn!("the socket was removed, and is made again");
            self.bound = bound;
        }
        self.put_up_signpost();
    }

    fn put_up_signpost(&self) {
        if !self.is_signposted() {
            // Without it, only commands with another environment miss the monitor.
            files::write_atomically(&self.signpost, self.bound.path.to_string_lossy().as_bytes()).ok();
        }
    }

    fn is_signposted(&self) -> bool {
        address_on(&self.signpost).is_some_and(|address| *address == *self.bound.path.to_string_lossy())
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.is_whole() {
            fs::remove_file(&self.signpost).ok();
        }
    }
}

/// None if no monitor listens.
pub(super) async fn connect(folders: &Folders) -> Option<Stream> {
    for path in system::places_to_look(folders, || address_on(&signpost(folders))) {
        if let Ok(name) = path.to_fs_name::<GenericFilePath>()
            && let Ok(stream) = Stream::connect(name).await
        {
            return Some(stream);
        }
    }
    None
}

fn signpost(folders: &Folders) -> PathBuf {
    folders.state().join(format!("{}.address", folders.instance()))
}

fn address_on(signpost: &Path) -> Option<PathBuf> {
    Some(String::from_utf8(files::read(signpost).ok()??).ok()?.into())
}
