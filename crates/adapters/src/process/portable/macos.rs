//! What sysinfo cannot tell on macOS, or only by listing every process.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use jiff::Timestamp;
use libc::{proc_bsdinfo, proc_bsdshortinfo, proc_fdinfo, proc_pidinfo};

use super::life::Life;
use crate::ids::Pid;

/// More than ever have one session's file open.
const MOST_HOLDERS: usize = 64;
const MOST_DESCRIPTORS: usize = 4096;

// From <libproc.h> and <sys/proc_info.h>. The `libproc` crate would add bindgen and libclang to every build.
const PROC_ALL_PIDS: u32 = 1;
const PROC_LISTPIDSPATH_EXCLUDE_EVTONLY: u32 = 2;
const PROC_PIDFDVNODEINFO: c_int = 1;

#[repr(C)]
struct VnodeFdInfo {
    file: [u64; 3],
    vnode: libc::vnode_info,
}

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

pub(super) fn life(pid: Pid) -> Life {
    // SAFETY: This flavour fills in that struct, which holds only numbers.
    match unsafe {
        fill::<proc_bsdinfo>(|to, size| proc_pidinfo(raw(pid), libc::PROC_PIDTBSDINFO, 0, to, size))
    } {
        Ok(info) if info.pbi_status == libc::SZOMB => Life::Ended,
        Ok(info) => {
            let micros = info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec;
            Timestamp::from_microsecond(micros.cast_signed()).map_or(Life::Unknown, Life::Since)
        }
        Err(error) => Life::after_error(&error, libc::ESRCH),
    }
}

/// Terminals start their shells through `login`, which is root's, and only this flavour tells of those.
pub(super) fn hidden_parent(pid: Pid) -> Option<Pid> {
    // SAFETY: This flavour fills in that struct, which holds only numbers.
    let info = unsafe {
        fill::<proc_bsdshortinfo>(|to, size| {
            proc_pidinfo(raw(pid), libc::PROC_PIDT_SHORTBSDINFO, 0, to, size)
        })
    };
    info.ok().map(|info| Pid(info.pbsi_ppid)).filter(|parent| parent.0 > 0)
}

/// None if that cannot be told. Asking everybody walks each process's mappings, so `agents` go first.
pub(super) fn holders(file: &Path, agents: impl FnOnce() -> Vec<Pid>) -> Option<Vec<Pid>> {
    let metadata = file.metadata().ok()?;
    let is_the_file =
        |open: libc::vinfo_stat| (u64::from(open.vst_dev), open.vst_ino) == (metadata.dev(), metadata.ino());
    if let Some(agent) = agents().into_iter().find(|&agent| open_files(agent).any(is_the_file)) {
        return Some(vec![agent]);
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

fn open_files(pid: Pid) -> impl Iterator<Item = libc::vinfo_stat> {
    let mut list = vec![proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; MOST_DESCRIPTORS];
    let capacity = size_of_val(&list[..]) as c_int;
    // SAFETY: The capacity is the buffer's size in bytes.
    let bytes =
        unsafe { proc_pidinfo(raw(pid), libc::PROC_PIDLISTFDS, 0, list.as_mut_ptr().cast(), capacity) };
    list.truncate(usize::try_from(bytes).unwrap_or_default() / size_of::<proc_fdinfo>());
    list.into_iter().filter_map(move |open| {
        // SAFETY: This flavour fills in that struct, which holds only numbers. It fails for what is no file.
        let info = unsafe {
            fill::<VnodeFdInfo>(|to, size| {
                libc::proc_pidfdinfo(raw(pid), open.proc_fd, PROC_PIDFDVNODEINFO, to, size)
            })
        };
        Some(info.ok()?.vnode.vi_stat)
    })
}

/// # Safety
///
/// Any bytes must be a valid `T`, and `call` must write no more than the size that it is given.
unsafe fn fill<T>(call: impl FnOnce(*mut c_void, c_int) -> c_int) -> io::Result<T> {
    let (mut info, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    if call(info.as_mut_ptr().cast(), size) != size {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: The caller vouches for any bytes.
    Ok(unsafe { info.assume_init() })
}

fn raw(pid: Pid) -> c_int {
    pid.0.try_into().unwrap_or(c_int::MAX)
}
