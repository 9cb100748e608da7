//! Processes on systems with no `/proc`.

mod holders;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use sysinfo::{Process as Entry, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, UpdateKind};
use watcher::elapsed;

use super::{Claim, Presence, Process, Processes, chosen, plain_name};
use crate::ids::Pid;

#[derive(Debug, Default)]
pub struct System;

impl Processes for System {
    fn check(&self, claim: &Claim) -> Presence {
        if is_from_linux(claim) {
            return Presence::Unknown;
        }
        let Some(table) = Table::of(&[claim.pid]) else { return Presence::Unknown };
        match table.running(claim.pid).map(started) {
            Some(Some(started)) if !claim.predates(started) => Presence::Running(claim.pid),
            Some(None) => Presence::Unknown,
            Some(Some(_)) | None => Presence::Absent,
        }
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
            parent: entry.parent().map(ours),
            leader: entry.session_id().filter(|_| cfg!(unix)).map(ours),
            program: entry.exe().map_or_else(|| name.clone(), |path| path.display().to_string()),
            name,
            arguments: entry.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect(),
            cwd: entry.cwd().map(Into::into),
            age: least_age(entry),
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

    fn lock_holders(&self, locks: &[PathBuf], program: &str) -> Vec<Presence> {
        locks.iter().map(|lock| self.writer(lock, program)).collect()
    }

    fn writer(&self, file: &Path, program: &str) -> Presence {
        holders::of(file).map_or(Presence::Unknown, |pids| named_among(&pids, program))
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

/// As from a container or WSL, whose pids mean nothing here. Older agents name no domain, but only Linux
/// counts a start in ticks since boot: Windows counts from the year 1601.
fn is_from_linux(claim: &Claim) -> bool {
    const MORE_THAN_ANY_UPTIME: u64 = 100_000_000_000;
    match &claim.domain {
        Some(domain) => domain.starts_with("linux"),
        None => claim.start_ticks.is_some_and(|ticks| ticks < MORE_THAN_ANY_UPTIME),
    }
}

/// None for a process that this user may not ask.
fn started(entry: &Entry) -> Option<Timestamp> {
    Timestamp::from_second(entry.start_time().try_into().ok().filter(|&second| second > 0)?).ok()
}

/// Start times come in whole seconds. Erring young keeps a new command from passing for an earlier one.
fn least_age(entry: &Entry) -> Duration {
    let age = started(entry).map(|started| elapsed(started, Timestamp::now()));
    age.unwrap_or_default().saturating_sub(Duration::from_secs(1))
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
