//! Plays a tape that has no processes, by making them up to fit it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adapters::Pid;
use anyhow::Result;
use serde_json::Value;

use super::{Entry, Operation, Truth};
use crate::agents::{Effect, Stage};

/// One process for each Claude pid and Codex thread.
#[derive(Default)]
pub struct StandIns {
    pids: BTreeMap<String, Pid>,
    has_locks: bool,
    was_killed: bool,
    /// The command that starts when the user approves it.
    awaiting: Option<(Pid, String)>,
}

impl StandIns {
    pub fn apply(&mut self, operation: &Operation, later: &[Entry], stage: &mut dyn Stage) -> Result<()> {
        match operation {
            Operation::Write { path, data } => self.write(path, data, Effect::Write, later, stage),
            Operation::Append { path, data } => self.write(path, data, Effect::Append, later, stage),
            Operation::Touch { path } => self.write(path, "", Effect::Append, later, stage),
            Operation::Remove { path } => {
                stage.apply(Effect::Remove(path.clone()))?;
                thread_of(path).filter(|_| is_lock(path)).map_or(Ok(()), |thread| self.kill(thread, stage))
            }
            Operation::Mark { what } => {
                self.was_killed |= what.contains("kill -9");
                Ok(())
            }
            // Under Codex's daemon a thread outlives its terminal.
            Operation::Truth(Truth { state, pid, session, .. }) if state == "ended" => match pid {
                Some(pid) => self.kill(&pid.to_string(), stage),
                None if std::mem::take(&mut self.was_killed) || !self.has_locks => self.kill(session, stage),
                None => Ok(()),
            },
            Operation::Truth(truth) if truth.state == "working" => match self.awaiting.take() {
                Some((pid, thread)) => stage.apply(Effect::Run(pid, thread)),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn write(
        &mut self,
        path: &Path,
        data: &str,
        effect: fn(PathBuf, String) -> Effect,
        later: &[Entry],
        stage: &mut dyn Stage,
    ) -> Result<()> {
        if let Ok(mut entry @ Value::Object(_)) = serde_json::from_str(data)
            && entry["pid"].is_u64()
        {
            entry["pid"] = self.process(&entry["pid"].to_string(), stage)?.0.into();
            (entry["procStart"], entry["pidDomain"]) = (Value::Null, Value::Null);
            return stage.apply(effect(path.to_owned(), entry.to_string()));
        }
        stage.apply(effect(path.to_owned(), data.to_owned()))?;
        let Some(thread) = thread_of(path) else { return Ok(()) };
        let pid = self.process(thread, stage)?;
        self.has_locks |= is_lock(path);
        stage.apply(Effect::Hold(pid, path.to_owned()))?;
        let next_truth = later.iter().find_map(|entry| {
            if let Operation::Truth(truth) = &entry.operation { Some(truth) } else { None }
        });
        for line in data.lines() {
            if line.contains(r#"_call_output""#) {
                stage.apply(Effect::Halt(pid))?;
            } else if line.contains("require_escalated")
                && next_truth.is_some_and(|truth| truth.why.as_deref() == Some("approval"))
            {
                self.awaiting = Some((pid, thread.to_owned()));
            } else if line.contains(r#"_call""#) && line.contains("exec_command") {
                stage.apply(Effect::Run(pid, thread.to_owned()))?;
            }
        }
        Ok(())
    }

    fn process(&mut self, name: &str, stage: &mut dyn Stage) -> Result<Pid> {
        if !self.pids.contains_key(name) {
            self.pids.insert(name.to_owned(), stage.spawn()?);
        }
        Ok(self.pids[name])
    }

    fn kill(&mut self, name: &str, stage: &mut dyn Stage) -> Result<()> {
        self.pids.remove(name).map_or(Ok(()), |pid| stage.apply(Effect::Kill(pid)))
    }
}

/// The thread that a Codex lock or live rollout belongs to.
fn thread_of(path: &Path) -> Option<&str> {
    let stem = path.file_stem()?.to_str()?.split('_').next()?;
    stem.get(stem.len().checked_sub(36)?..).filter(|_| is_lock(path) || path.starts_with(".codex/sessions"))
}

fn is_lock(path: &Path) -> bool {
    path.starts_with(".codex/thread-writer-locks")
}
