//! A stage that notes what an agent does, so that it can be copied, or carried out with nothing in between.

use std::path::Path;

use adapters::Pid;
use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use super::prose::{self, Prose};
use crate::agents::{Action, Agent, Effect, Stage};

pub struct Rehearsal {
    now: Timestamp,
    pid: Pid,
    prose: Prose,
    /// Codex's first record. It is kept apart, since a session that is resumed does not write it again.
    pub header: String,
    /// With one `Append` for each record, as real agents write them.
    pub effects: Vec<Effect>,
}

impl Rehearsal {
    pub fn new(now: Timestamp, pid: Pid, prose: Prose) -> Rehearsal {
        Rehearsal { now, pid, prose, header: String::new(), effects: Vec::new() }
    }

    pub fn play(&mut self, agent: &mut Agent, action: Action) -> Result<()> {
        let text = self.prose.for_action(action);
        agent.does(self, action, &text)
    }
}

impl Stage for Rehearsal {
    fn home(&self) -> &Path {
        Path::new("")
    }

    fn now(&self) -> Timestamp {
        self.now
    }

    fn spawn(&mut self) -> Result<Pid> {
        Ok(self.pid)
    }

    fn apply(&mut self, effect: Effect) -> Result<()> {
        let Effect::Append(path, lines) = effect else {
            self.effects.push(effect);
            return Ok(());
        };
        for line in lines.lines() {
            let mut record: Value = serde_json::from_str(line)?;
            self.prose.fatten(&mut record);
            let line = serde_json::to_string(&record)? + "\n";
            if record["type"] == "session_meta" {
                self.header = line;
            } else {
                self.effects.push(Effect::Append(path.clone(), line));
            }
            if record["subtype"] == "turn_duration" {
                let notes = prose::notes_after_turn(&record["sessionId"]);
                self.effects.extend(notes.map(|note| Effect::Append(path.clone(), format!("{note}\n"))));
            }
        }
        Ok(())
    }
}
