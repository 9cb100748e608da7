//! Processes on systems with no `/proc`.

mod holders;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, UpdateKind};

use super::{COMMAND_DEPTH, Claim, Presence, Processes};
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

    fn age(&self, pid: Pid) -> Option<Duration> {
        age(Table::of(&[pid])?.running(pid)?)
    }

    fn lock_holders(&self, locks: &[PathBuf], program: &str) -> Vec<Presence> {
        locks.iter().map(|lock| self.writer(lock, program)).collect()
    }

    /// Any other program that has the file open could be a virtual machine with an agent inside.
    fn writer(&self, file: &Path, program: &str) -> Presence {
        let Some(pids) = holders::of(file) else { return Presence::Unknown };
        let Some(table) = Table::of(&pids) else { return Presence::Unknown };
        let is_named = |process: &Process| process.name().to_string_lossy().starts_with(program);
        match pids.iter().find(|&&pid| table.running(pid).is_some_and(is_named)) {
            Some(&pid) => Presence::Running(pid),
            None if pids.is_empty() => Presence::Absent,
            None => Presence::Unknown,
        }
    }

    fn commands(&self, parent: Pid, variable: &str, value: &str) -> Option<Vec<Duration>> {
        let mut table = Table::read(ProcessesToUpdate::All)?;
        table.running(parent)?;
        let setting = OsString::from(format!("{variable}={value}"));
        let (mut ages, mut parents) = (Vec::new(), vec![parent]);
        for _ in 0..COMMAND_DEPTH {
            for child in table.children_with_environment(&std::mem::take(&mut parents)) {
                // Both systems hide the environment of some programs, and a doubt must not raise an alert.
                if child.environ().is_empty() || child.environ().contains(&setting) {
                    ages.push(least_age(child));
                } else {
                    parents.push(Pid(child.pid().as_u32()));
                }
            }
        }
        Some(ages)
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
fn started(process: &Process) -> Option<Timestamp> {
    Timestamp::from_second(process.start_time().try_into().ok().filter(|&second| second > 0)?).ok()
}

fn age(process: &Process) -> Option<Duration> {
    Timestamp::now().duration_since(started(process)?).try_into().ok()
}

/// Start times come in whole seconds. Erring young keeps a new command from passing for an earlier one.
fn least_age(process: &Process) -> Duration {
    age(process).unwrap_or_default().saturating_sub(Duration::from_secs(1))
}

/// Processes as they were at one moment.
struct Table(sysinfo::System);

impl Table {
    fn read(which: ProcessesToUpdate) -> Option<Table> {
        let mut system = sysinfo::System::new().ok()?;
        system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks());
        Some(Table(system))
    }

    fn of(pids: &[Pid]) -> Option<Table> {
        let pids: Vec<_> = pids.iter().map(|pid| sysinfo::Pid::from_u32(pid.0)).collect();
        Table::read(ProcessesToUpdate::Some(&pids))
    }

    fn running(&self, pid: Pid) -> Option<&Process> {
        self.0.process(sysinfo::Pid::from_u32(pid.0)).filter(|process| is_running(process))
    }

    fn children_with_environment(&mut self, parents: &[Pid]) -> impl Iterator<Item = &Process> + use<'_> {
        let is_child = |process: &&Process| {
            is_running(process) && process.parent().is_some_and(|pid| parents.contains(&Pid(pid.as_u32())))
        };
        let pids: Vec<_> = self.0.processes().values().filter(is_child).map(Process::pid).collect();
        let environment = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        self.0.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, environment);
        pids.into_iter().filter_map(|pid| self.0.process(pid))
    }
}

fn is_running(process: &Process) -> bool {
    process.status() != ProcessStatus::Zombie
}
