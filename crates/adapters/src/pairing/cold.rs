//! A session can have waited for hours when the monitor starts. Its file is then cold, and only its process
//! leads to it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use watcher::{elapsed, files_under};

use crate::process::Process;
use crate::source::{World, modified};

/// More sessions than are open in one folder.
const MOST_FILES: usize = 8;

/// The newest files that were written during the life of one of these processes, in the folder where the
/// agent keeps the sessions of its working directory.
pub(crate) fn files_in_use(
    running: &[Process],
    folder_for: impl Fn(&Path) -> Option<PathBuf>,
    world: &World,
) -> BTreeSet<PathBuf> {
    let of_process = |process: &Process| {
        let mut files = Vec::new();
        files_under(&folder_for(process.cwd.as_deref()?)?, 0, &mut |file| {
            let written = modified(&file).filter(|&written| elapsed(written, world.now.wall) <= process.age);
            files.extend(written.map(|written| (Reverse(written), file)));
        });
        files.sort();
        Some(files.into_iter().take(MOST_FILES).map(|(_, file)| file))
    };
    running.iter().filter_map(of_process).flatten().collect()
}
