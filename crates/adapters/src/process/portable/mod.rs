//! Processes on systems with no `/proc`.

mod life;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "other.rs")]
mod native;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use sysinfo::{Process as Entry, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, UpdateKind};
use watcher::elapsed;

use self::life::Life;
use super::{Claim, Presence, Process, Processes, chosen, plain_name};
use crate::ids::Pid;

#[derive(Debug, Default)]
pub struct System;

impl Processes for System {
    fn check(&self, claim: &Claim) -> Presence {
        native::life(claim.pid).of_claimant(claim)
    }

    fn process(&self, pid: Pid, variables: &[&str]) -> Option<Process> {
        let always = UpdateKind::Always;
        let environment = if variables.is_empty() { UpdateKind::Never } else { always };
        let details =
            names_only().with_cmd(always).with_cwd(always).with_exe(always).with_environ(environment);
        let table = Table::read(ProcessesToUpdate::Some(&[sysinfo::Pid::from_u32(pid.0)]), details)?;
        let entry = table.running(pid)?;
        let name = name(entry);
        // Both systems give an empty environment for a process that hides it.
        let is_readable = variables.is_empty() || !entry.environ().is_empty();
        let settings = entry.environ().iter().map(|setting| setting.as_encoded_bytes());
        Some(Process {
            pid,
            parent: entry.parent().map(ours).or_else(|| native::hidden_parent(pid)),
            leader: entry.session_id().filter(|_| cfg!(unix)).map(ours),
            program: entry.exe().map_or_else(|| name.clone(), |path| path.display().to_string()),
            name,
            arguments: entry.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect(),
            cwd: entry.cwd().map(Into::into),
            age: match native::life(pid) {
                Life::Since(started) => elapsed(started, Timestamp::now()),
                Life::Ended | Life::Unknown => Duration::ZERO,
            },
            variables: is_readable.then(|| chosen(settings, variables)),
        })
    }

    fn named(&self, is_wanted: &dyn Fn(&str) -> bool) -> Option<Vec<Pid>> {
        Some(Table::whole()?.pids(|entry| is_wanted(&name(entry))))
    }

    fn children(&self, parent: Pid) -> Option<Vec<Pid>> {
        let table = Table::whole()?;
        table.running(parent)?;
        Some(table.pids(|entry| entry.parent().map(ours) == Some(parent)))
    }

    fn is_suspended(&self, pid: Pid) -> bool {
        let is_stopped = |entry: &Entry| entry.status() == ProcessStatus::Stop;
        cfg!(unix) && Table::of(&[pid]).is_some_and(|table| table.running(pid).is_some_and(is_stopped))
    }

    fn lock_holders(&self, locks: &[PathBuf], program: &str) -> Vec<Presence> {
        locks.iter().map(|lock| self.writer(lock, program)).collect()
    }

    /// Neither system tells who has a file locked, but an agent opens its lock only to hold it.
    fn writer(&self, file: &Path, program: &str) -> Presence {
        let agents = || self.named(&|name| name.starts_with(program)).unwrap_or_default();
        native::holders(file, agents).map_or(Presence::Unknown, |pids| named_among(&pids, program))
    }
}

/// Any other program that has a file open could be a virtual machine with an agent inside.
fn named_among(holders: &[Pid], program: &str) -> Presence {
    let Some(table) = Table::of(holders) else { return Presence::Unknown };
    let is_named = |entry: &Entry| name(entry).starts_with(program);
    match holders.iter().find(|&&pid| table.running(pid).is_some_and(is_named)) {
        Some(&pid) => Presence::Running(pid),
        None if holders.is_empty() => Presence::Absent,
        None => Presence::Unknown,
    }
}

/// Processes as they were at one moment.
struct Table(sysinfo::System);

impl Table {
    fn read(which: ProcessesToUpdate, details: ProcessRefreshKind) -> Option<Table> {
        let mut system = sysinfo::System::new().ok()?;
        system.refresh_processes_specifics(which, true, details);
        Some(Table(system))
    }

    /// A listing that failed comes back empty.
    fn whole() -> Option<Table> {
        Table::read(ProcessesToUpdate::All, names_only()).filter(|table| !table.0.processes().is_empty())
    }

    fn of(pids: &[Pid]) -> Option<Table> {
        let pids: Vec<_> = pids.iter().map(|pid| sysinfo::Pid::from_u32(pid.0)).collect();
        Table::read(ProcessesToUpdate::Some(&pids), names_only())
    }

    fn running(&self, pid: Pid) -> Option<&Entry> {
        self.0.process(sysinfo::Pid::from_u32(pid.0)).filter(|entry| is_running(entry))
    }

    fn pids(&self, is_wanted: impl Fn(&Entry) -> bool) -> Vec<Pid> {
        let wanted = self.0.processes().values().filter(|entry| is_running(entry) && is_wanted(entry));
        let mut pids: Vec<_> = wanted.map(|entry| ours(entry.pid())).collect();
        pids.sort();
        pids
    }
}

fn names_only() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn is_running(entry: &Entry) -> bool {
    entry.status() != ProcessStatus::Zombie
}

fn name(entry: &Entry) -> String {
    plain_name(&entry.name().to_string_lossy())
}

fn ours(pid: sysinfo::Pid) -> Pid {
    Pid(pid.as_u32())
}
