//! Plays a tape whose processes were recorded along with its files and databases.

use std::collections::BTreeMap;
use std::path::PathBuf;

use adapters::Pid;
use adapters::process::Process;
use anyhow::Result;
use serde::Deserialize;

use super::Operation;
use crate::agents::{Effect, Stage, commit};
use crate::simulate::machine::Machine;

/// A process that started.
#[derive(Deserialize)]
pub struct Launch {
    pid: Pid,
    parent: Option<Pid>,
    comm: String,
    argv: Vec<String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// The files that it keeps open.
    #[serde(default)]
    holds: Vec<PathBuf>,
}

pub fn apply(operation: &Operation, machine: &mut Machine) -> Result<()> {
    match operation {
        Operation::Write { path, data } => machine.apply(Effect::Write(path.clone(), data.clone())),
        Operation::Append { path, data } => machine.apply(Effect::Append(path.clone(), data.clone())),
        Operation::Touch { path } => machine.apply(Effect::Append(path.clone(), String::new())),
        Operation::Remove { path } => machine.apply(Effect::Remove(path.clone())),
        Operation::Sql { path, statements } => commit(machine, path, statements),
        Operation::Process(launch) => {
            machine.launch(launch.process());
            launch.holds.iter().try_for_each(|file| machine.apply(Effect::Hold(launch.pid, file.clone())))
        }
        Operation::Exit { pid } => machine.apply(Effect::Kill(*pid)),
        Operation::Pane { pid, pane } => {
            machine.state().panes.insert(*pid, pane.clone());
            Ok(())
        }
        Operation::Spinner { pid, runs } => {
            machine.spin(*pid, *runs);
            Ok(())
        }
        _ => Ok(()),
    }
}

impl Launch {
    fn process(&self) -> Process {
        Process {
            parent: self.parent,
            arguments: self.argv.clone(),
            cwd: self.cwd.clone(),
            variables: Some(self.env.clone()),
            ..Process::new(self.pid, &self.comm)
        }
    }
}
