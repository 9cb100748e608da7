//! Whether Copilot calls a session busy. The log alone looks finished while a queued prompt, autopilot or
//! work in the background is about to go on.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use super::events::Log;
use crate::evidence::{Evidence, Status};
use crate::ids::{SessionId, is_plain_word};
use crate::jsonl::{Object, read_start};
use crate::turn::Phase;
use crate::unreadable::unless_absent;

pub(super) const FILE: &str = "open-sessions-state.json";
/// Room for thousands of entries.
const LONGEST: u64 = 1 << 20;
/// The flag and the log are written apart, in either order.
const LATEST_FLAG: Duration = Duration::from_secs(2);

/// An entry outlives a process that was killed, so it is no sign of life.
pub(super) struct Flags {
    pub(super) path: PathBuf,
    entries: BTreeMap<SessionId, Flag>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Flag {
    is_working: bool,
    since: Timestamp,
}

impl Flags {
    pub(super) fn new(path: PathBuf) -> Flags {
        Flags { path, entries: BTreeMap::new() }
    }

    /// Returns the sessions whose entries are new or have changed. A file that is half written changes none.
    pub(super) fn read(&mut self) -> io::Result<Vec<SessionId>> {
        let text = unless_absent(read_start(&self.path, LONGEST))?;
        let Some(entries) = text.as_deref().map_or(Some(BTreeMap::new()), entries_in) else {
            return Ok(Vec::new());
        };
        let changed = entries.iter().filter(|(id, flag)| self.entries.get(id) != Some(flag));
        let changed = changed.map(|(id, _)| id.clone()).collect();
        self.entries = entries;
        Ok(changed)
    }

    pub(super) fn lists(&self, id: &SessionId) -> bool {
        self.entries.contains_key(id)
    }

    /// Tells from the flag and the log together what an answer means, and what the session says of itself.
    pub(super) fn join(&self, log: &Log, evidence: &mut Evidence) {
        let Evidence { turn, status, status_source, .. } = evidence;
        let flag = self.entries.get(&log.id).filter(|_| !log.is_compacting);
        let after_log = flag.map_or(Duration::ZERO, |it| elapsed(turn.heard.unwrap_or_default(), it.since));
        if let Phase::Answered(mark) = &turn.phase {
            turn.phase = match flag.map(|flag| flag.is_working) {
                Some(true) | None if !log.agents.is_empty() => Phase::Delegated,
                Some(true) => Phase::Lingering(mark.clone()),
                Some(false) | None => Phase::Completed(mark.clone()),
            };
        }
        *status_source = "its list of open sessions";
        *status = match (log.asks.first().filter(|_| turn.began.is_some()), flag) {
            (Some(ask), _) => {
                *status_source = "its log";
                Some(Status::Waiting(ask.clone()))
            }
            (_, Some(&Flag { is_working: true, since })) if turn.phase == Phase::Open => {
                Some(Status::Busy { since })
            }
            // A prompt has been entered, and the log is yet to tell of it.
            (_, Some(&Flag { is_working: true, since })) if after_log > LATEST_FLAG => {
                turn.phase = Phase::Open;
                Some(Status::Busy { since })
            }
            (_, Some(&Flag { is_working: false, since }))
                if !after_log.is_zero() && turn.phase == Phase::Open =>
            {
                Some(Status::AtPrompt { since })
            }
            _ => None,
        };
    }
}

fn entries_in(text: &str) -> Option<BTreeMap<SessionId, Flag>> {
    let file: BTreeMap<&str, Object> = serde_json::from_str(text).ok()?;
    let entries = file.into_iter().filter(|(id, _)| is_plain_word(id)).filter_map(|(id, entry)| {
        let flag = Flag { is_working: entry.get("working")?, since: entry.time("refreshedAt")? };
        Some((SessionId::new(id), flag))
    });
    Some(entries.collect())
}
