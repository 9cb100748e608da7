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

    fn keep(&mut self, stand_in: StandIn) -> Pid {
        self.stand_ins.entry(stand_in.pid()).or_insert(stand_in).pid()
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
        StandIn::start(|_| {}).map(|stand_in| self.keep(stand_in))
    }

    fn spawn_as(&mut self, program: &str, folder: &Path) -> Result<Pid> {
        StandIn::start_as(program, folder).map(|stand_in| self.keep(stand_in))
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
