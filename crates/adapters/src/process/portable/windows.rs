//! What sysinfo cannot tell on Windows, or only by listing every process.

use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null;

use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, ERROR_SUCCESS, FILETIME, WAIT_OBJECT_0};
use windows_sys::Win32::System::RestartManager::{
    CCH_RM_SESSION_KEY, RM_PROCESS_INFO, RmEndSession, RmGetList, RmRegisterResources, RmStartSession,
};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, WaitForSingleObject,
};

use super::life::{Life, from_file_time};
use crate::ids::Pid;

/// More than ever have one session's file open.
const MOST_HOLDERS: usize = 64;

pub(super) fn life(pid: Pid) -> Life {
    // SAFETY: It takes plain numbers.
    let handle = unsafe { OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE, 0, pid.0) };
    if handle.is_null() {
        return Life::after_error(&io::Error::last_os_error(), ERROR_INVALID_PARAMETER as i32);
    }
    // SAFETY: The handle is open, and nothing else closes it.
    let process = unsafe { OwnedHandle::from_raw_handle(handle) };
    let [mut start, mut exit, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: The handle is open, and the times outlive the call.
    let (has_ended, has_times) = unsafe {
        (
            WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_OBJECT_0,
            GetProcessTimes(process.as_raw_handle(), &mut start, &mut exit, &mut kernel, &mut user) != 0,
        )
    };
    let ticks = u64::from(start.dwHighDateTime) << 32 | u64::from(start.dwLowDateTime);
    if has_ended {
        Life::Ended
    } else {
        from_file_time(ticks).filter(|_| has_times).map_or(Life::Unknown, Life::Since)
    }
}

/// sysinfo knows every parent here.
pub(super) fn hidden_parent(_: Pid) -> Option<Pid> {
    None
}

/// None if that cannot be told. Restart Manager misses holders behind network and WSL paths, so finding
/// nobody proves nothing.
pub(super) fn holders(file: &Path, _agents: impl FnOnce() -> Vec<Pid>) -> Option<Vec<Pid>> {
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
