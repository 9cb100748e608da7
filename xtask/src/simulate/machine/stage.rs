//! The machine as a make-believe agent sees it: the place of its files and its processes.

use std::collections::BTreeMap;
use std::path::Path;

use adapters::{Pid, process};
use anyhow::{Context, Result};
use jiff::Timestamp;
use yourturn::pipeline::Rim;

use super::{Flaw, Machine, Pane, Process, State};
use crate::agents::{COMMAND_VARIABLE, Condition, Effect, Stage, WORKER_VARIABLE, change_file};

impl Stage for Machine {
    fn home(&self) -> &Path {
        &self.home
    }

    fn now(&self) -> Timestamp {
        self.wall_time()
    }

    fn spawn(&mut self) -> Result<Pid> {
        Ok(self.state().start(|_| {}))
    }

    fn spawn_as(&mut self, program: &str, folder: &Path) -> Result<Pid> {
        Ok(self.state().start(|entry| {
            *entry = process::Process::new(entry.pid, program);
            (entry.cwd, entry.variables) = (Some(folder.to_owned()), variables([WORKER_VARIABLE]));
        }))
    }

    fn impose(&mut self, pid: Pid, condition: Condition) -> Result<()> {
        let state = &mut *self.state();
        let process = state.processes.get_mut(&pid).context("no such process")?;
        match condition {
            Condition::Receives(receives) => process.receives = receives,
            Condition::IsSuspended(is_suspended) => process.is_suspended = is_suspended,
            Condition::Shows(text) => _ = state.panes.insert(pid, Pane { title: None, text: Some(text) }),
        }
        Ok(())
    }

    fn apply(&mut self, effect: Effect) -> Result<()> {
        let change = |pid, change: &dyn Fn(&mut Process)| {
            self.state().processes.get_mut(pid).into_iter().for_each(change)
        };
        match &effect {
            Effect::Append(path, _) | Effect::Write(path, _) | Effect::Remove(path) => {
                self.touch(&self.home.join(path), &effect)?
            }
            Effect::Hold(pid, path) => change(pid, &|process| process.held.extend([self.home.join(path)])),
            Effect::Run(pid, thread) => {
                _ = self.state().start(|command| {
                    command.parent = Some(*pid);
                    command.variables = variables([("CODEX_THREAD_ID", thread), COMMAND_VARIABLE]);
                })
            }
            Effect::Halt(pid) => self.state().processes.retain(|_, it| it.entry.parent != Some(*pid)),
            Effect::Kill(pid) => self.state().kill(*pid),
        }
        Ok(())
    }
}

impl Machine {
    /// Like inotify, it reports only the topmost new folder, and only to who watches the one above.
    fn touch(&self, path: &Path, effect: &Effect) -> Result<()> {
        let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
        let reported = path.ancestors().take_while(|above| !above.exists()).last().unwrap_or(path).to_owned();
        let is_to_open_file = modified.is_some() && matches!(effect, Effect::Append(..));
        if let Some(file) = change_file(&self.home, effect)? {
            let frozen = modified.filter(|_| is_to_open_file && self.has(Flaw::FreezesFileTimes));
            file.set_modified(frozen.map_or_else(|| self.wall_time().try_into(), Ok)?)?;
        }
        if self.has(Flaw::LosesEvents) || is_to_open_file && self.has(Flaw::IsSilentAboutOpenFiles) {
            return Ok(());
        }
        for subscription in self.subscriptions() {
            if reported.parent().is_some_and(|folder| subscription.folders.lock().contains(folder)) {
                subscription.inbox.changed(reported.clone());
            }
        }
        Ok(())
    }
}

impl State {
    fn start(&mut self, describe: impl FnOnce(&mut process::Process)) -> Pid {
        self.last_pid += 1;
        let pid = Pid(self.last_pid);
        let mut entry = process::Process::new(pid, "agent");
        describe(&mut entry);
        self.insert(entry);
        pid
    }

    fn kill(&mut self, pid: Pid) {
        self.processes.remove(&pid);
        let orphans = self.processes.values_mut().filter(|it| it.entry.parent == Some(pid));
        orphans.for_each(|orphan| orphan.entry.parent = None);
    }
}

fn variables<const N: usize>(settings: [(&str, &str); N]) -> Option<BTreeMap<String, String>> {
    Some(settings.map(|(name, value)| (name.to_owned(), value.to_owned())).into())
}
