//! Who has a file open. Neither system tells who has it locked, but an agent opens its lock only to hold it.

use std::path::Path;

use crate::ids::Pid;

/// More than ever have one session's file open.
#[cfg(any(target_os = "macos", windows))]
const MOST_HOLDERS: usize = 64;

/// None if that cannot be told.
#[cfg(target_os = "macos")]
pub fn of(file: &Path) -> Option<Vec<Pid>> {
    use std::ffi::{CString, c_char, c_int, c_void};
    use std::os::unix::ffi::OsStrExt;

    // From <libproc.h>. The `libproc` crate would add bindgen and libclang to every build, for this one call.
    const PROC_ALL_PIDS: u32 = 1;
    const PROC_LISTPIDSPATH_EXCLUDE_EVTONLY: u32 = 2;
    unsafe extern "C" {
        fn proc_listpidspath(
            kind: u32,
            kind_info: u32,
            path: *const c_char,
            flags: u32,
            buffer: *mut c_void,
            bytes: c_int,
        ) -> c_int;
    }

    let path = CString::new(file.as_os_str().as_bytes()).ok()?;
    let mut pids = [0_u32; MOST_HOLDERS];
    let (flags, capacity) = (PROC_LISTPIDSPATH_EXCLUDE_EVTONLY, size_of_val(&pids) as c_int);
    // SAFETY: The path ends in a nul, and the capacity is the buffer's size in bytes.
    let bytes = unsafe {
        proc_listpidspath(PROC_ALL_PIDS, 0, path.as_ptr(), flags, pids.as_mut_ptr().cast(), capacity)
    };
    let count = usize::try_from(bytes).ok()? / size_of::<u32>();
    Some(pids.into_iter().take(count).map(Pid).collect())
}

/// None if that cannot be told. Restart Manager misses holders behind network and WSL paths, so finding
/// nobody proves nothing.
#[cfg(windows)]
pub fn of(file: &Path) -> Option<Vec<Pid>> {
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null;

    use windows_sys::Win32::Foundation::ERROR_SUCCESS;
    use windows_sys::Win32::System::RestartManager::{
        CCH_RM_SESSION_KEY, RM_PROCESS_INFO, RmEndSession, RmGetList, RmRegisterResources, RmStartSession,
    };

    let path: Vec<u16> = std::path::absolute(file).ok()?.as_os_str().encode_wide().chain([0]).collect();
    let (mut session, mut key) = (0, [0; CCH_RM_SESSION_KEY as usize + 1]);
    let mut holders = vec![RM_PROCESS_INFO::default(); MOST_HOLDERS];
    let (mut needed, mut count, mut reboot_reasons) = (0, MOST_HOLDERS as u32, 0);
    // SAFETY: The key has the documented length, the one path ends in a nul, and `count` is the length of
    // `holders`. The session is used only between its start and its end.
    let listed = unsafe {
        if RmStartSession(&mut session, 0, key.as_mut_ptr()) != ERROR_SUCCESS {
            return None;
        }
        let listed = RmRegisterResources(session, 1, &path.as_ptr(), 0, null(), 0, null()) == ERROR_SUCCESS
            && RmGetList(session, &mut needed, &mut count, holders.as_mut_ptr(), &mut reboot_reasons)
                == ERROR_SUCCESS;
        RmEndSession(session);
        listed
    };
    let pids = holders.iter().take(count as usize).map(|holder| Pid(holder.Process.dwProcessId));
    (listed && count > 0).then(|| pids.collect())
}

/// No other system has a way to tell.
#[cfg(not(any(target_os = "macos", windows)))]
pub fn of(_: &Path) -> Option<Vec<Pid>> {
    None
}
