//! Waits for the end of a process that is not our child, with no polling.

use adapters::Pid;

/// None if the system will not tell, or the process has already gone.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn of(pid: Pid) -> Option<impl Future<Output = ()> + Send + use<>> {
    use tokio::io::Interest;
    use tokio::io::unix::AsyncFd;

    let descriptor = readable_at_exit(rustix::process::Pid::from_raw(pid.0.try_into().ok()?)?).ok()?;
    // SAFETY: The descriptor is owned, so it stays open and the same until this is dropped.
    let descriptor = unsafe { AsyncFd::register_with_interest(descriptor, Interest::READABLE) }.ok()?;
    Some(async move { drop(descriptor.readable().await) })
}

#[cfg(target_os = "linux")]
fn readable_at_exit(pid: rustix::process::Pid) -> rustix::io::Result<std::os::fd::OwnedFd> {
    rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty())
}

#[cfg(target_os = "macos")]
fn readable_at_exit(pid: rustix::process::Pid) -> rustix::io::Result<std::os::fd::OwnedFd> {
    use rustix::event::kqueue::{Event, EventFilter, EventFlags, ProcessEvents, kevent, kqueue};

    let (queue, exit) = (kqueue()?, EventFilter::Proc { pid, flags: ProcessEvents::EXIT });
    let wanted = Event::new(exit, EventFlags::ADD, std::ptr::null_mut());
    let none: &mut [Event] = &mut [];
    // SAFETY: The filter names a process, and no descriptor that could be closed.
    unsafe { kevent(&queue, &[wanted], none, Some(std::time::Duration::ZERO)) }?;
    Ok(queue)
}

/// None if the system will not tell, or the process has already gone.
#[cfg(windows)]
pub fn of(pid: Pid) -> Option<impl Future<Output = ()> + Send + use<>> {
    let wait = windows::Wait::for_exit_of(pid)?;
    Some(async move { wait.until_ended().await })
}

#[cfg(windows)]
mod windows {
    use std::ffi::c_void;
    use std::os::windows::io::{FromRawHandle, OwnedHandle};
    use std::sync::Arc;

    use tokio::sync::Notify;
    use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
    use windows_sys::Win32::System::Threading::{
        INFINITE, OpenProcess, PROCESS_SYNCHRONIZE, RegisterWaitForSingleObject, UnregisterWaitEx,
        WT_EXECUTEONLYONCE,
    };

    pub(super) struct Wait {
        /// The system's handle for the wait, as a number so that it can change threads.
        registration: usize,
        ended: Arc<Notify>,
        _process: OwnedHandle,
    }

    impl Wait {
        pub(super) fn for_exit_of(pid: adapters::Pid) -> Option<Wait> {
            // SAFETY: It takes plain numbers.
            let handle =
                Some(unsafe { OpenProcess(PROCESS_SYNCHRONIZE, 0, pid.0) }).filter(|it| !it.is_null())?;
            // SAFETY: The handle is open, and nothing else closes it.
            let _process = unsafe { OwnedHandle::from_raw_handle(handle) };
            let (ended, mut registration) = (Arc::new(Notify::new()), std::ptr::null_mut());
            let context = Arc::as_ptr(&ended).cast();
            // SAFETY: The handle and the context outlive the registration, which `drop` ends first.
            let is_registered = unsafe {
                RegisterWaitForSingleObject(
                    &mut registration,
                    handle,
                    Some(tell),
                    context,
                    INFINITE,
                    WT_EXECUTEONLYONCE,
                )
            };
            (is_registered != 0).then(|| Wait { registration: registration as usize, ended, _process })
        }

        pub(super) async fn until_ended(&self) {
            self.ended.notified().await;
        }
    }

    unsafe extern "system" fn tell(ended: *mut c_void, _timed_out: u8) {
        // SAFETY: It is the `Notify` of a `Wait` that is still registered.
        unsafe { &*ended.cast::<Notify>() }.notify_one();
    }

    impl Drop for Wait {
        fn drop(&mut self) {
            // SAFETY: The registration is ours. With this second argument the call waits for `tell` to return.
            unsafe { UnregisterWaitEx(self.registration as _, INVALID_HANDLE_VALUE) };
        }
    }
}

/// Other systems leave it to the periodic check.
#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub fn of(_: Pid) -> Option<std::future::Pending<()>> {
    None
}
