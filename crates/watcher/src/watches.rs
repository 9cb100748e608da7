//! What a watcher needs of the system's file events.

use std::path::{Path, PathBuf};

/// Subscriptions to folders. Their events go to an [`Inbox`](crate::Inbox).
pub trait Watches: Send {
    /// Returns those that could not be watched.
    fn watch(&mut self, folders: &[&Path]) -> Vec<(PathBuf, WatchError)>;
    fn unwatch(&mut self, folder: &Path);
    /// False where a write to a file that stays open can go unreported.
    fn reports_open_files(&self) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WatchError {
    /// The user's allowance of watches is used up.
    Exhausted,
    Refused,
}
