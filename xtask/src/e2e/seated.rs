//! A make-believe agent in a real pane.

use std::path::{Path, PathBuf};

use adapters::Pid;
use anyhow::Result;
use jiff::Timestamp;

use crate::agents::{Action, Agent, Effect, PROMPT, Stage, Traits, change_file};

/// A session whose process is one that already runs in a pane.
pub struct Seated {
    pub agent: Agent,
    pane: Pane,
}

struct Pane {
    home: PathBuf,
    pid: Pid,
}

impl Seated {
    /// One of Claude's.
    pub fn new(home: PathBuf, pid: Pid, project: &str) -> Result<Seated> {
        let claude = "claude".parse().map_err(anyhow::Error::msg)?;
        let agent = Agent::new(claude, project, Traits::default(), Timestamp::now());
        Ok(Seated::with(agent, home, pid))
    }

    pub fn with(agent: Agent, home: PathBuf, pid: Pid) -> Seated {
        Seated { agent, pane: Pane { home, pid } }
    }

    pub fn does(&mut self, action: Action) -> Result<()> {
        self.says(action, PROMPT)
    }

    pub fn says(&mut self, action: Action, text: &str) -> Result<()> {
        self.agent.does(&mut self.pane, action, text)
    }
}

impl Stage for Pane {
    fn home(&self) -> &Path {
        &self.home
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn spawn(&mut self) -> Result<Pid> {
        Ok(self.pid)
    }

    fn apply(&mut self, effect: Effect) -> Result<()> {
        change_file(&self.home, &effect).map(drop)
    }
}
