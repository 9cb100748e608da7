//! Processes as `/proc` shows them.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use procfs::process::{FDTarget, Stat};
use procfs::{FromRead, Lock, LockType, ProcError, ProcResult};
use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use super::{Claim, Presence, Process, Processes, chosen, connections, plain_name};
use crate::ids::Pid;

/// The parent of them all.
const KERNEL_THREADS: Pid = Pid(2);
/// With its line break.
const LONGEST_NAME: usize = 16;
/// Some fifty numbers and a name.
const LONGEST_STAT: usize = 2048;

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
        match stat(claim.pid) {
            Ok(stat) if is_running(&stat) && is_the_claimant(&stat) => Presence::Running(claim.pid),
            Ok(_) | Err(ProcError::NotFound(_)) => Presence::Absent,
            Err(_) => Presence::Unknown,
        }
    }

    fn process(&self, pid: Pid, variables: &[&str]) -> Option<Process> {
        let stat = stat(pid).ok().filter(is_running)?;
        let other = |pid: i32| pid.try_into().ok().filter(|&pid| pid > 0).map(Pid);
        let environment = match variables {
            [] => Ok(Vec::new()),
            _ => read(format!("/proc/{pid}/environ")),
        };
        let arguments = read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        let program = fs::read_link(format!("/proc/{pid}/exe"));
        Some(Process {
            pid,
            parent: other(stat.ppid),
            leader: other(stat.session),
            name: plain_name(&stat.comm),
            program: program.map_or_else(|_| stat.comm.clone(), |path| path.display().to_string()),
            arguments: words(&arguments).map(|word| String::from_utf8_lossy(word).into_owned()).collect(),
            cwd: fs::read_link(format!("/proc/{pid}/cwd")).ok(),
            age: age(&stat),
            variables: environment.ok().map(|entries| chosen(words(&entries), variables)),
        })
    }

    fn named(&self, is_wanted: &dyn Fn(&str) -> bool) -> Option<Vec<Pid>> {
        // Most processes are the kernel's own threads. In a container, theirs is an ordinary pid.
        let has_kernel = name(KERNEL_THREADS).is_some_and(|name| name == "kthreadd");
        let of_kernel = has_kernel.then(|| self.children(KERNEL_THREADS)).flatten().unwrap_or_default();
        let others = numbered("/proc")?.filter(|pid| !of_kernel.contains(pid));
        Some(others.filter(|&pid| name(pid).is_some_and(|name| is_wanted(&name))).collect())
    }

    /// Some kernels are built without these lists.
    fn children(&self, parent: Pid) -> Option<Vec<Pid>> {
        let tasks = numbered(&format!("/proc/{parent}/task"))?;
        let lists = tasks.filter_map(|task| read(format!("/proc/{parent}/task/{task}/children")).ok());
        let all = String::from_utf8(lists.reduce(|all, more| [all, more].concat())?).ok()?;
        Some(all.split_whitespace().filter_map(|pid| pid.parse().ok()).map(Pid).collect())
    }

    fn is_suspended(&self, pid: Pid) -> bool {
        stat(pid).is_ok_and(|stat| stat.state == 'T')
    }

    fn is_redirected(&self, pid: Pid) -> bool {
        let is_terminal =
            |file: &str| ["/dev/pts/", "/dev/tty", "/dev/console"].iter().any(|it| file.starts_with(it));
        let streams = [0, 1].map(|stream| fs::read_link(format!("/proc/{pid}/fd/{stream}")));
        streams.iter().flatten().any(|file| !is_terminal(&file.to_string_lossy()))
    }

    fn bytes_written(&self, pid: Pid) -> Option<u64> {
        Some(entry(pid).and_then(|entry| entry.io()).ok()?.wchar)
    }

    fn quiet_for(&self, pid: Pid) -> Option<Duration> {
        let descriptors = entry(pid).and_then(|entry| entry.fd()).ok()?.flatten();
        let socket = |target| if let FDTarget::Socket(inode) = target { Some(inode) } else { None };
        connections::quiet_for(&descriptors.filter_map(|descriptor| socket(descriptor.target)).collect())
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
}

fn entry(pid: Pid) -> ProcResult<procfs::process::Process> {
    procfs::process::Process::new(pid.0.try_into().unwrap_or(i32::MAX))
}

/// The processes or the threads in a folder.
fn numbered(folder: &str) -> Option<impl Iterator<Item = Pid> + use<>> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    Some(entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Pid))
}

/// These files claim to be empty, so `fs::read` would ask for their size and then take them in crumbs.
fn read(path: String) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    File::open(path)?.take(u64::MAX).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn name(pid: Pid) -> Option<String> {
    let mut name = [0; LONGEST_NAME];
    let length = File::open(format!("/proc/{pid}/comm")).and_then(|mut file| file.read(&mut name)).ok()?;
    Some(plain_name(String::from_utf8_lossy(&name[..length]).trim_end()))
}

/// Every live session is asked about at each routine check, so this takes three system calls and not eight.
fn stat(pid: Pid) -> ProcResult<Stat> {
    let mut line = [0; LONGEST_STAT];
    match File::open(format!("/proc/{pid}/stat")).and_then(|mut file| file.read(&mut line)) {
        // It ended between the two.
        Err(error) if Errno::from_io_error(&error) == Some(Errno::SRCH) => Err(ProcError::NotFound(None)),
        length => Stat::from_read(&line[..length?]),
    }
}

fn is_running(stat: &Stat) -> bool {
    !matches!(stat.state, 'Z' | 'X')
}

fn words(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == 0).filter(|word| !word.is_empty())
}

fn age(stat: &Stat) -> Duration {
    let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
    uptime.saturating_sub(Duration::from_millis(stat.starttime * 1000 / procfs::ticks_per_second()))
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
    let mut writers = BTreeMap::new();
    for pid in System.named(&|name| name.starts_with(program))? {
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
