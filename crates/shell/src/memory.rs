//! Gives back the code that ran only at the start.

use std::time::Duration;

use procfs::process::{MMPermissions, MMapPath, Process};
use rustix::mm::{Advice, madvise};

/// By then the tray is up.
const START_UP: Duration = Duration::from_secs(1);

/// Loading, parsing arguments and greeting the desktop touch megabytes of code that never runs again.
/// Any of it that does is mapped anew from the page cache.
pub async fn release_start_up_code() {
    tokio::time::sleep(START_UP).await;
    let program = std::env::current_exe().ok();
    for map in Process::myself().and_then(|process| process.maps()).into_iter().flatten() {
        let MMapPath::Path(file) = &map.pathname else { continue };
        // Code, and our own constants. Other read-only parts hold addresses that the loader filled in.
        let is_as_on_disk =
            map.perms.contains(MMPermissions::EXECUTE) || map.offset == 0 && Some(file) == program.as_ref();
        if is_as_on_disk && !map.perms.contains(MMPermissions::WRITE) {
            let (start, end) = map.address;
            // SAFETY: These pages are unchanged copies of a file, so dropping them loses nothing.
            unsafe { madvise(start as *mut _, (end - start) as usize, Advice::LinuxDontNeed) }.ok();
        }
    }
}
