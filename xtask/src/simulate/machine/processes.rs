//! The machine as a provider sees it: its process table and its panes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::process::{self, Claim, Presence, Processes};
use adapters::{Panes, Pid};

use super::{Flaw, Machine};

impl Processes for Machine {
    fn check(&self, claim: &Claim) -> Presence {
        match self.process(claim.pid, &[]) {
            _ if self.has(Flaw::HidesProcesses) => Presence::Unknown,
            Some(_) => Presence::Running(claim.pid),
            None => Presence::Absent,
        }
    }

    fn process(&self, pid: Pid, variables: &[&str]) -> Option<process::Process> {
        let state = self.state();
        let running = state.processes.get(&pid)?;
        let mut entry = process::Process { age: running.started.elapsed(), ..running.entry.clone() };
        entry.variables.iter_mut().for_each(|all| all.retain(|name, _| variables.contains(&name.as_str())));
        Some(entry)
    }

    fn named(&self, is_wanted: &dyn Fn(&str) -> bool) -> Option<Vec<Pid>> {
        self.listed(|entry| is_wanted(&entry.name))
    }

    fn children(&self, parent: Pid) -> Option<Vec<Pid>> {
        self.process(parent, &[])?;
        self.listed(|entry| entry.parent == Some(parent))
    }

    fn is_suspended(&self, pid: Pid) -> bool {
        self.state().processes.get(&pid).is_some_and(|process| process.is_suspended)
    }

    fn quiet_for(&self, pid: Pid) -> Option<Duration> {
        self.state().processes.get(&pid)?.receives.then_some(Duration::ZERO)
    }

    fn bytes_written(&self, pid: Pid) -> Option<u64> {
        const BYTES_A_SECOND: f64 = 20e3;
        Some((self.state().processes.get(&pid)?.time_drawn()?.as_secs_f64() * BYTES_A_SECOND) as u64)
    }

    fn lock_holders(&self, locks: &[PathBuf], _: &str) -> Vec<Presence> {
        locks.iter().map(|lock| self.holder(lock)).collect()
    }

    fn writer(&self, file: &Path, _: &str) -> Presence {
        self.holder(file)
    }
}

impl Machine {
    fn listed(&self, is_wanted: impl Fn(&process::Process) -> bool) -> Option<Vec<Pid>> {
        let pids = self
            .state()
            .processes
            .values()
            .map(|it| &it.entry)
            .filter(|it| is_wanted(it))
            .map(|it| it.pid)
            .collect();
        (!self.has(Flaw::HidesProcesses)).then_some(pids)
    }

    fn holder(&self, file: &Path) -> Presence {
        if self.has(Flaw::HidesLockHolders) || self.has(Flaw::HidesProcesses) {
            return Presence::Unknown;
        }
        let state = self.state();
        state
            .processes
            .iter()
            .find(|(_, process)| process.held.contains(file))
            .map_or(Presence::Absent, |(&pid, _)| Presence::Running(pid))
    }
}

impl Panes for Machine {
    fn title(&self, pid: Pid) -> Option<String> {
        self.state().panes.get(&pid)?.title.clone()
    }

    fn text(&self, pid: Pid) -> Option<String> {
        self.state().panes.get(&pid)?.text.clone()
    }
}
