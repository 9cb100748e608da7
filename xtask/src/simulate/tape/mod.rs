//! Plays a tape: a timed recording of what a real agent did to its files, with the true states.

mod recorded;
mod stand_ins;

use std::path::PathBuf;
use std::time::Duration;

use adapters::Pid;
use aggregator::Snapshot;
use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::recorded::Launch;
use self::stand_ins::StandIns;
use super::machine::Pane;
use super::run::{describe, simulate};
use super::{Outcome, judge};
use crate::agents::Statement;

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
    /// One transaction, as statements with their parameters.
    Sql {
        path: PathBuf,
        statements: Vec<Statement>,
    },
    Process(Launch),
    Exit {
        pid: Pid,
    },
    /// What the terminal of a process shows from now on.
    Pane {
        pid: Pid,
        #[serde(flatten)]
        pane: Pane,
    },
    /// A process starts or stops drawing its spinner.
    Spinner {
        pid: Pid,
        runs: bool,
    },
    /// The monitor is killed and started again.
    Restart,
    /// At this moment the session's row has these fields, by their names in the JSON.
    Expect {
        session: String,
        fields: Map<String, Value>,
    },
    Truth(Truth),
    Mark {
        what: String,
    },
    /// What the agent's hooks, its daemon or a monitor said meanwhile. It is not played.
    #[serde(rename = "hook", alias = "daemon", alias = "monitor")]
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

pub fn play(text: &str) -> Result<Outcome> {
    let mut lines = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let header = Header::deserialize(&mut lines)?;
    let entries: Vec<Entry> = lines.into_iter().collect::<Result<_, _>>()?;
    let is_claim = |entry: &Entry| matches!(entry.operation, Operation::Truth(_) | Operation::Expect { .. });
    ensure!(entries.iter().any(is_claim), "the tape expects nothing");
    simulate(header.started_at, async |run| {
        run.start_monitor().await?;
        let has_processes = entries.iter().any(|entry| matches!(entry.operation, Operation::Process(_)));
        let mut stand_ins = StandIns::default();
        let mut faults = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            run.until(Duration::from_secs_f64(entry.t)).await;
            match &entry.operation {
                Operation::Restart => run.start_monitor().await?,
                Operation::Expect { session, fields } => {
                    let wrong = differences(&run.monitor()?.snapshot(), session, fields);
                    faults.extend(wrong.iter().map(|what| format!("{what} at {:.1}s", entry.t)));
                }
                operation if has_processes || matches!(operation, Operation::Sql { .. }) => {
                    recorded::apply(operation, &mut run.machine)?
                }
                operation => stand_ins.apply(operation, &entries[index + 1..], &mut run.machine)?,
            }
        }
        let timeline = run.take_timeline();
        let short = |id: &str| id.get(id.len().saturating_sub(4)..).unwrap_or(id).to_owned();
        Ok(Outcome {
            faults: [faults, judge::faults(&entries, &timeline)].concat(),
            timeline: describe(&timeline, short),
            crash_points: 0,
        })
    })
}

fn differences(snapshot: &Snapshot, id: &str, expected: &Map<String, Value>) -> Vec<String> {
    let row = json!(snapshot.sessions.iter().find(|session| session.id.as_str() == id));
    let difference = |(field, value): (&String, &Value)| match row.get(field) {
        Some(found) => (found != value).then(|| format!("{field} was {found}, not {value},")),
        None => Some(format!("{field} was missing")),
    };
    expected.iter().filter_map(difference).collect()
}
