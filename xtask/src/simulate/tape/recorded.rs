//! Plays a tape whose processes were recorded along with its files and databases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adapters::Pid;
use adapters::process::Process;
use anyhow::Result;
use rusqlite::types::Value as Parameter;
use rusqlite::{Connection, params_from_iter};
use serde::Deserialize;
use serde_json::Value;

use super::Operation;
use crate::agents::{Effect, Stage};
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

#[derive(Default)]
pub struct Recorded {
    /// They stay open, as an agent's do, so that their write-ahead logs remain.
    databases: BTreeMap<PathBuf, Connection>,
}

impl Recorded {
    pub fn apply(&mut self, operation: &Operation, machine: &mut Machine) -> Result<()> {
        match operation {
            Operation::Write { path, data } => machine.apply(Effect::Write(path.clone(), data.clone())),
            Operation::Append { path, data } => machine.apply(Effect::Append(path.clone(), data.clone())),
            Operation::Touch { path } => machine.apply(touch(path)),
            Operation::Remove { path } => machine.apply(Effect::Remove(path.clone())),
            Operation::Sql { path, statements } => self.commit(path, statements, machine),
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

    fn commit(
        &mut self,
        path: &Path,
        statements: &[(String, Vec<Value>)],
        machine: &mut Machine,
    ) -> Result<()> {
        if !self.databases.contains_key(path) {
            machine.apply(touch(path))?;
            let database = Connection::open(machine.home().join(path))?;
            database.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF",
            )?;
            self.databases.insert(path.to_owned(), database);
        }
        let transaction = self.databases[path].unchecked_transaction()?;
        for (statement, parameters) in statements {
            transaction.execute(statement, params_from_iter(parameters.iter().map(parameter)))?;
        }
        transaction.commit()?;
        machine.apply(touch(Path::new(&format!("{}-wal", path.display()))))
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

fn touch(path: &Path) -> Effect {
    Effect::Append(path.to_owned(), String::new())
}

fn parameter(value: &Value) -> Parameter {
    match value {
        Value::Null => Parameter::Null,
        Value::String(text) => text.clone().into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Parameter::from),
        other => other.to_string().into(),
    }
}
