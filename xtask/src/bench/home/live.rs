//! Sessions that are open now, each with a process, and a registry entry or a lock.

use std::fs;
use std::os::unix::process::CommandExt;
use std::time::Instant;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use yourturn::storage::folders::Folders;

use super::moulds::{Kind, Moulds, Transcript};
use super::prose::{self, Prose};
use super::stage::Rehearsal;
use super::{Home, KB};
use crate::agents::Action::{self, Calls, Completes, Exits, KeepsBooks, Prompts, Returns, Thinks};
use crate::agents::{Agent, StandIn};

/// Which sessions to open. They alternate between the providers, and half have finished their turn.
#[derive(Clone, Copy)]
pub struct Cast {
    pub count: usize,
    /// Of each transcript. Without it they vary, around 300 KB.
    pub size: Option<usize>,
    /// Each session has a project of its own, counted from this one.
    pub first_project: usize,
    /// The processes are named `claude` and `codex`. The peer then finds them, whichever home it is given.
    pub is_named: bool,
}

/// Dropping it leaves the home's history as it was.
pub struct Live<'a> {
    pub home: &'a Home,
    pub sessions: Vec<Session>,
    pub prose: Prose,
}

pub struct Session {
    pub project: String,
    agent: Agent,
    stand_in: StandIn,
    last: Action,
}

impl Cast {
    pub const SIX: Cast = Cast { count: 6, size: None, first_project: 0, is_named: true };
    pub const SIX_UNNAMED: Cast = Cast { is_named: false, ..Cast::SIX };
}

impl<'a> Live<'a> {
    pub fn nobody(home: &'a Home) -> Live<'a> {
        Live { home, sessions: Vec::new(), prose: Prose::FULL }
    }

    pub fn open(home: &'a Home, cast: Cast, moulds: &Moulds, seed: u64) -> Result<Live<'a>> {
        const LAST_TURNS: [&[Action]; 3] = [&[Prompts, Calls], &[Prompts, Calls, Returns], &[Prompts]];
        fastrand::seed(seed);
        let mut live = Live::nobody(home);
        for index in 0..cast.count {
            let size = cast.size.unwrap_or_else(|| prose::log_normal(300 * KB, 0.8));
            let (project, end) = (prose::project(cast.first_project + index), Timestamp::now());
            let kind = [Kind::Claude, Kind::Codex][index % 2];
            let transcript = Transcript::new(kind, project, None, size, end - SignedDuration::from_mins(1));
            moulds.write(home.path(), &transcript, true)?;

            let Transcript { agent, project, .. } = transcript;
            let name = if cast.is_named { agent.provider.name() } else { "agent" };
            let stand_in = StandIn::start(|command| _ = command.arg0(name).env_clear())?;
            live.sessions.push(Session { project, agent, stand_in, last: Completes });
            let is_working = matches!(index % 4, 0 | 3);
            let actions =
                if is_working { LAST_TURNS[index / 2 % 3] } else { &[Prompts, Calls, Returns, Completes] };
            actions.iter().try_for_each(|&action| live.play(index, action).map(drop))?;
        }
        home.flush()?;
        Ok(live)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.sessions.iter().map(|session| session.agent.id.as_str())
    }

    pub fn projects(&self) -> impl Iterator<Item = &str> {
        self.sessions.iter().map(|session| session.project.as_str())
    }

    /// Returns the moment before the first write. The records are ready by then.
    pub fn play(&mut self, index: usize, action: Action) -> Result<Instant> {
        let session = &mut self.sessions[index];
        let mut rehearsal = Rehearsal::new(Timestamp::now(), session.stand_in.pid(), self.prose);
        rehearsal.play(&mut session.agent, action)?;
        session.last = action;
        let began = Instant::now();
        for effect in rehearsal.effects {
            session.stand_in.apply(self.home.path(), &effect)?;
        }
        Ok(began)
    }

    /// Leaves the session in a turn, with no call open.
    pub fn begin_turn(&mut self, index: usize) -> Result<()> {
        if !self.may_complete(index) {
            self.play(index, Returns)?;
        }
        self.play(index, Prompts).map(drop)
    }

    pub fn may_complete(&self, index: usize) -> bool {
        self.sessions[index].last != Calls
    }

    /// The next record of a turn that goes on and on.
    pub fn write_record(&mut self, index: usize) -> Result<()> {
        let Session { agent, last, .. } = &self.sessions[index];
        let action = match last {
            Calls => Returns,
            Returns if agent.provider.name() == "codex" => KeepsBooks,
            Thinks => Calls,
            _ => [Thinks, Calls][fastrand::usize(..2)],
        };
        self.play(index, action).map(drop)
    }
}

impl Drop for Live<'_> {
    fn drop(&mut self) {
        for index in 0..self.sessions.len() {
            let _ = self.play(index, Exits);
            let _ = fs::remove_file(self.home.path().join(&self.sessions[index].agent.transcript));
        }
        let folders = Folders::under(self.home.path());
        let _ = (fs::remove_dir_all(folders.state()), fs::remove_file(folders.settings_file()));
    }
}
