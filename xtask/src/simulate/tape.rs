//! Plays a tape: a timed recording of what a real agent did to its files, with the true states.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Pid;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::run::{describe, simulate};
use super::{Outcome, judge};
use crate::agents::{Effect, Stage};

#[derive(Deserialize)]
struct Header {
    started_at: Timestamp,
}

#[derive(Deserialize)]
pub struct Entry {
    pub t: f64,
    #[serde(flatten)]
    pub operation: Operation,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Operation {
    Write {
        path: PathBuf,
        data: String,
    },
    Append {
        path: PathBuf,
        data: String,
    },
    Touch {
        path: PathBuf,
    },
    Remove {
        path: PathBuf,
    },
    Truth(Truth),
    Mark {
        what: String,
    },
    #[serde(other)]
    SideChannel,
}

#[derive(Deserialize)]
pub struct Truth {
    pub session: String,
    /// Several, with `|` between them, if any would do.
    pub state: String,
    /// Further states that pass, where the disk cannot tell.
    #[serde(default)]
    pub also: Vec<String>,
    pid: Option<u32>,
    why: Option<String>,
}

/// A tape has no processes, so they are made up to fit it: one for each Claude pid and Codex thread.
#[derive(Default)]
struct StandIns {
    pids: BTreeMap<String, Pid>,
    has_locks: bool,
    was_killed: bool,
    /// The command that starts when the user approves it.
    awaiting: Option<(Pid, String)>,
}

pub fn play(text: &str) -> Result<Outcome> {
    let (header, rest) = text.split_once('\n').context("the tape is empty")?;
    let header: Header = serde_json::from_str(header)?;
    let entries: Vec<Entry> = rest.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    simulate(header.started_at, async |run| {
        run.start_monitor().await?;
        let mut stand_ins = StandIns::default();
        for (index, entry) in entries.iter().enumerate() {
            run.until(Duration::from_secs_f64(entry.t)).await;
            stand_ins.apply(&entry.operation, &entries[index + 1..], &mut run.machine)?;
        }
        let timeline = run.take_timeline();
        let short = |id: &str| id.get(id.len().saturating_sub(4)..).unwrap_or(id).to_owned();
        Ok(Outcome {
            faults: judge::faults(&entries, &timeline),
            timeline: describe(&timeline, short),
            messages: 0,
        })
    })
}

impl StandIns {
    fn apply(&mut self, operation: &Operation, later: &[Entry], stage: &mut dyn Stage) -> Result<()> {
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
            Operation::Truth(_) | Operation::SideChannel => Ok(()),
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
