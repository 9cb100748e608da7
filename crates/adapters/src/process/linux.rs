//! Processes as `/proc` shows them.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use procfs::process::{Process, Stat};
use procfs::{Lock, LockType, ProcError, ProcResult};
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

    fn lock_holders(&self, locks: &[PathBuf], program: &str) -> Vec<Presence> {
        // The kernel takes some 15 ms to list its locks, so an agent that has one open counts as its holder.
        let (writers, table) = (LazyCell::new(|| writers(program)), LazyCell::new(procfs::locks));
        let holder = |lock: &PathBuf| {
            let file = FileId::of(lock)?;
            match writers.as_ref().and_then(|writers| writers.get(&file)) {
                Some(&pid) => Some(Presence::Running(pid)),
                None => holder_in(table.as_ref().ok()?, file),
            }
        };
        locks.iter().map(|lock| holder(lock).unwrap_or(Presence::Unknown)).collect()
    }

    fn writer(&self, file: &Path, program: &str) -> Presence {
        let (Some(file), Some(writers)) = (FileId::of(file), writers(program)) else {
            return Presence::Unknown;
        };
        writers.get(&file).map_or(Presence::Absent, |&pid| Presence::Running(pid))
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    fn of(path: &Path) -> Option<FileId> {
        fs::metadata(path).ok().map(|file| FileId { device: file.dev(), inode: file.ino() })
    }
}

/// Btrfs and overlays give other device numbers in `table` than `stat` does, so the descriptor decides.
fn holder_in(table: &[Lock], file: FileId) -> Option<Presence> {
    let on_inode = table.iter().filter(|held| held.inode == file.inode && held.lock_type == LockType::FLock);
    let holders: Vec<Pid> = on_inode.filter_map(|held| held.pid?.try_into().ok()).map(Pid).collect();
    match holders[..] {
        [] => Some(Presence::Absent),
        [only] => Some(Presence::Running(only)),
        _ => holders.into_iter().find(|&pid| written_by(pid).any(|its| its == file)).map(Presence::Running),
    }
}

/// Each file that a process of this name has open for writing, with the first such process.
fn writers(program: &str) -> Option<BTreeMap<FileId, Pid>> {
    let entries = fs::read_dir("/proc").ok()?.flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Pid);
    let is_named = |pid: &Pid| {
        let mut start = vec![0; program.len()];
        File::open(format!("/proc/{pid}/comm")).and_then(|mut name| name.read_exact(&mut start)).is_ok()
            && start == program.as_bytes()
    };
    let mut writers = BTreeMap::new();
    for pid in pids.filter(is_named) {
        written_by(pid).for_each(|file| _ = writers.entry(file).or_insert(pid));
    }
    Some(writers)
}

fn written_by(pid: Pid) -> impl Iterator<Item = FileId> {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    // The link's own mode tells how the file was opened.
    descriptors
        .filter(|descriptor| descriptor.metadata().is_ok_and(|link| !link.permissions().readonly()))
        .filter_map(|descriptor| FileId::of(&descriptor.path()))
}
