//! The real machine as a stage: real time, real locks, and a real process for each agent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adapters::Pid;
use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Effect, Stage, StandIn, change_file};

pub struct RealStage {
    home: PathBuf,
    stand_ins: BTreeMap<Pid, StandIn>,
}

impl RealStage {
    pub fn new(home: &Path) -> RealStage {
        RealStage { home: home.to_owned(), stand_ins: BTreeMap::new() }
    }
}

impl Stage for RealStage {
    fn home(&self) -> &Path {
        &self.home
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn spawn(&mut self) -> Result<Pid> {
        let stand_in = StandIn::start(|_| {})?;
        let pid = stand_in.pid();
        self.stand_ins.insert(pid, stand_in);
        Ok(pid)
    }

    fn apply(&mut self, effect: Effect) -> Result<()> {
        match &effect {
            Effect::Hold(pid, _) | Effect::Run(pid, _) | Effect::Halt(pid) => {
                self.stand_ins.get_mut(pid).context("no such agent")?.apply(&self.home, &effect)
            }
            Effect::Kill(pid) => self.stand_ins.remove(pid).map(drop).context("no such agent"),
            _ => change_file(&self.home, &effect).map(drop),
        }
    }
}
