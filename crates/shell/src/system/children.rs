//! Other programs that run on our behalf. None shares our terminal, and none is left behind.

use std::ffi::OsStr;
use std::io;
use std::ops::{Deref, DerefMut};
use std::process::{Command, Stdio};

use tokio::process::Child;

use super::console::background_command;

/// A command with no terminal to ask for a password on, and no input or output unless it is given some.
pub fn detached(program: impl AsRef<OsStr>) -> Command {
    let mut command = background_command(program);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: The closure makes one system call, which is safe between fork and exec.
    #[cfg(unix)]
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            Ok(rustix::process::setsid().map(drop)?)
        });
    }
    command
}

/// Ends a process that no longer listens to anything.
pub fn kill(process: u32) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        let process = process.try_into().ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::NotFound)?;
        Ok(kill_process(process, Signal::KILL)?)
    }
    #[cfg(windows)]
    detached("taskkill").args(["/F", "/PID", &process.to_string()]).status().map(drop)
}

/// A [`detached`] child. Dropping this ends it, and all that it has started.
pub struct Leashed {
    child: Child,
    group: group::Group,
}

impl Leashed {
    pub fn spawn(command: &mut tokio::process::Command) -> io::Result<Leashed> {
        let child = command.spawn()?;
        let group = group::Group::led_by(&child)?;
        Ok(Leashed { child, group })
    }

    /// Whether anything that it started in the background still runs. Ask once the child itself has ended.
    pub fn has_offspring(&mut self) -> bool {
        self.group.has_members()
    }
}

impl Deref for Leashed {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.child
    }
}

impl DerefMut for Leashed {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.child
    }
}

#[cfg(unix)]
mod group {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    use super::{Child, Stdio, detached, io};

    /// Waits for its input to close, which the system sees to even if we are killed.
    const GUARD: &str = r#"read -r _; kill -s KILL -- "-$0""#;

    pub struct Group {
        /// None once the group is seen to be empty, since its number can then become another's.
        id: Option<Pid>,
        _guard: Option<Child>,
    }

    impl Group {
        pub fn led_by(leader: &Child) -> io::Result<Group> {
            let leader = leader.id().ok_or(io::ErrorKind::NotFound)?;
            let mut guard = tokio::process::Command::from(detached("/bin/sh"));
            guard.args(["-c", GUARD, &leader.to_string()]).stdin(Stdio::piped()).kill_on_drop(true);
            Ok(Group {
                id: Pid::from_raw(leader.try_into().map_err(io::Error::other)?),
                _guard: guard.spawn().ok(),
            })
        }

        pub fn has_members(&mut self) -> bool {
            self.id.take_if(|id| test_kill_process_group(*id).is_err());
            self.id.is_some()
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            self.id.map(|id| kill_process_group(id, Signal::KILL));
        }
    }
}

/// A job object, which ends its processes when its handle closes, however we end.
#[cfg(windows)]
mod group {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
    use std::ptr::{null, null_mut};

    use windows_sys::Win32::System::JobObjects::*;

    use super::{Child, io};

    pub struct Group(OwnedHandle);

    impl Group {
        pub fn led_by(leader: &Child) -> io::Result<Group> {
            let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
            limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
            let (leader, size) =
                (leader.raw_handle().ok_or(io::ErrorKind::NotFound)?, size_of_val(&limits) as u32);
            // SAFETY: The new handle is ours alone, the child's is open, and the size is that of `limits`.
            unsafe {
                let job = HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null()));
                let job = OwnedHandle::try_from(job).map_err(io::Error::other)?;
                SetInformationJobObject(
                    job.as_raw_handle(),
                    JobObjectExtendedLimitInformation,
                    (&raw const limits).cast(),
                    size,
                );
                AssignProcessToJobObject(job.as_raw_handle(), leader);
                Ok(Group(job))
            }
        }

        pub fn has_members(&mut self) -> bool {
            let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
            let (job, size) = (self.0.as_raw_handle(), size_of_val(&counts) as u32);
            // SAFETY: The handle is open, and the size is that of `counts`.
            unsafe {
                QueryInformationJobObject(
                    job,
                    JobObjectBasicAccountingInformation,
                    (&raw mut counts).cast(),
                    size,
                    null_mut(),
                )
            };
            counts.ActiveProcesses > 0
        }
    }
}
