//! Gives back memory that the monitor has no more use for.

use std::time::Duration;

use procfs::process::{MMPermissions, MMapPath, Process};
use rustix::mm::{Advice, madvise};

use crate::pipeline::Monitor;

/// By then the tray is up, or the pop-up is shown.
const SETTLING: Duration = Duration::from_secs(1);

/// Call it before any other thread starts.
pub fn start_small() {
    // glibc would keep a heap for each thread, and the half megabyte that it takes to send the tray an icon.
    #[cfg(target_env = "gnu")]
    // SAFETY: The calls take plain numbers, and no other thread is allocating.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
    release_code();
}

pub async fn release_code_after_alerts(monitor: Monitor) {
    let mut view = monitor.view();
    loop {
        let shown = view.borrow().alerts.clone();
        if view.wait_for(|view| view.alerts != shown).await.is_err() {
            return;
        }
        release_code_soon().await;
    }
}

pub async fn release_code_soon() {
    tokio::time::sleep(SETTLING).await;
    release_code();
}

/// Loading, starting up and showing an alert each touch code that then lies unused. Whatever is needed
/// again is mapped anew from the page cache.
fn release_code() {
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
