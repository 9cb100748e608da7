//! Processes as `/proc` shows them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use procfs::process::{Process, Stat};
use procfs::{LockType, ProcError, ProcResult};
use rustix::time::{ClockId, clock_gettime};

use super::{COMMAND_DEPTH, Claim, Presence, Processes};
use crate::ids::Pid;

static DOMAIN: LazyLock<String> = LazyLock::new(|| {
    let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("linux:{}:{}", machine.trim(), namespace.display())
});

#[derive(Debug, Default)]
pub struct System;

impl Processes for System {
    fn check(&self, claim: &Claim) -> Presence {
        if claim.domain.as_ref().is_some_and(|domain| *domain != *DOMAIN) {
            return Presence::Unknown;
        }
        let is_the_claimant = |stat: &Stat| match claim.start_ticks {
            Some(ticks) => ticks == stat.starttime,
            None => !claim.predates(Timestamp::now() - age(stat)),
        };
        match process(claim.pid).and_then(|process| process.stat()) {
            Ok(stat) if !matches!(stat.state, 'Z' | 'X') && is_the_claimant(&stat) => {
                Presence::Running(claim.pid)
            }
            Ok(_) | Err(ProcError::NotFound(_)) => Presence::Absent,
            Err(_) => Presence::Unknown,
        }
    }

    fn age(&self, pid: Pid) -> Option<Duration> {
        process(pid).and_then(|process| process.stat()).as_ref().map(age).ok()
    }

    fn lock_holder(&self, lock: &Path) -> Presence {
        let (Ok(file), Ok(locks)) = (fs::metadata(lock), procfs::locks()) else { return Presence::Unknown };
        // Btrfs and overlays give other device numbers here than `stat` does, so the descriptor decides.
        let on_inode =
            locks.iter().filter(|held| held.inode == file.ino() && held.lock_type == LockType::FLock);
        let holders: Vec<Pid> = on_inode.filter_map(|held| held.pid?.try_into().ok()).map(Pid).collect();
        match holders[..] {
            [] => Presence::Absent,
            [only] => Presence::Running(only),
            _ => holders
                .into_iter()
                .find(|&pid| writes(pid, &file))
                .map_or(Presence::Unknown, Presence::Running),
        }
    }

    fn writer(&self, file: &Path, program: &str) -> Presence {
        let (Ok(file), Ok(entries)) = (fs::metadata(file), fs::read_dir("/proc")) else {
            return Presence::Unknown;
        };
        let pids = entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Pid);
        let is_named = |pid: &Pid| {
            fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name.starts_with(program.as_bytes()))
        };
        pids.filter(is_named).find(|&pid| writes(pid, &file)).map_or(Presence::Absent, Presence::Running)
    }

    fn commands(&self, parent: Pid, variable: &str, value: &str) -> Option<Vec<Duration>> {
        let (mut ages, mut level) = (Vec::new(), children(parent)?);
        for _ in 0..COMMAND_DEPTH {
            for pid in std::mem::take(&mut level) {
                let Ok(child) = process(pid) else { continue };
                let is_command = match child.environ() {
                    Ok(environment) => environment.get(OsStr::new(variable)).is_some_and(|set| set == value),
                    // As under sudo. It may be the command, and a doubt must not raise an alert.
                    Err(error) => matches!(error, ProcError::PermissionDenied(_)),
                };
                if is_command {
                    ages.extend(child.stat().as_ref().map(age));
                } else {
                    level.extend(children(pid).unwrap_or_default());
                }
            }
        }
        Some(ages)
    }
}

fn process(pid: Pid) -> ProcResult<Process> {
    Process::new(pid.0.try_into().unwrap_or(i32::MAX))
}

fn age(stat: &Stat) -> Duration {
    let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
    uptime.saturating_sub(Duration::from_millis(stat.starttime * 1000 / procfs::ticks_per_second()))
}

/// None if the process is gone, or the kernel does not list children.
fn children(parent: Pid) -> Option<Vec<Pid>> {
    let tasks = process(parent).and_then(|process| process.tasks()).ok()?;
    let lists: Vec<Vec<u32>> = tasks.flatten().filter_map(|task| task.children().ok()).collect();
    (!lists.is_empty()).then(|| lists.into_iter().flatten().map(Pid).collect())
}

fn writes(pid: Pid, file: &fs::Metadata) -> bool {
    fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten().any(|descriptor| {
        // The link's own mode tells how the file was opened.
        descriptor.metadata().is_ok_and(|link| !link.permissions().readonly())
            && fs::metadata(descriptor.path())
                .is_ok_and(|open| (open.dev(), open.ino()) == (file.dev(), file.ino()))
    })
}
