//! What the adapters send: everything that each source says about a session, with nothing decided.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::details::Details;
use crate::ids::SessionId;
use crate::jsonl::Tally;
use crate::owner::Owner;
use crate::turn::{Ask, Phase, Turn};

/// All that some sources know.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    /// A source adds one for each file. A report has one for each session, sorted by id.
    pub evidence: Vec<Evidence>,
    pub tally: Tally,
    /// What could not be read, in sentences for the user.
    pub troubles: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    pub id: SessionId,
    pub role: Role,
    pub is_archived: bool,
    pub file: Option<PathBuf>,
    /// What the transcript says.
    pub turn: Turn,
    /// What the process table says.
    pub owner: Owner,
    /// What the agent says of itself, if it has a way to.
    pub status: Option<Status>,
    /// Where it says so, as in "its registry".
    pub status_source: &'static str,
    /// A call that needs leave and has started no process.
    pub approval: Option<Ask>,
    /// When the user was last known to be in the session. A turn that ended earlier is owed nothing.
    pub visited: Option<Timestamp>,
    /// What the system shows of a turn that is open. Sources can leave this to the parser.
    pub vitals: Option<Vitals>,
    /// The variable in which its commands have its id, where one process runs several sessions.
    pub session_variable: Option<&'static str>,
    /// How the agent's own word differs from what was inferred, for as long as it does.
    pub disagreement: Option<&'static str>,
    pub details: Details,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Conversation,
    Automation,
    Subagent {
        parent: Option<SessionId>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Status {
    Busy {
        since: Timestamp,
    },
    Waiting(Ask),
    /// One of its dialogs is open. That blocks it only in the middle of a turn.
    InDialog(Ask),
    AtPrompt {
        since: Timestamp,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vitals {
    /// The command of an open call still runs.
    RunsCommand,
    /// Its connection still receives.
    Receives,
    /// Its process is stopped, as by Ctrl+Z.
    Suspended,
}

impl Reading {
    /// Whether it tells of more than turns going on as they were, with other tools and token counts.
    pub fn is_news_after(&self, earlier: &Reading) -> bool {
        let goes_on = |(now, then): (&Evidence, &Evidence)| {
            now == then || now.turn.phase == Phase::Open && now.gist() == then.gist()
        };
        self.evidence.len() != earlier.evidence.len()
            || !self.evidence.iter().zip(&earlier.evidence).all(goes_on)
    }
}

impl Evidence {
    /// The times at which its files showed that it was alive.
    pub fn signs(&self) -> impl Iterator<Item = Timestamp> {
        self.turn.progressed().into_iter().chain(self.status.as_ref().map(Status::since))
    }

    pub fn last_sign(&self) -> Option<Timestamp> {
        self.signs().max()
    }

    fn gist(&self) -> impl PartialEq {
        let Evidence { id, role, is_archived, turn, owner, status, approval, vitals, .. } = self;
        (id, role, is_archived, &turn.phase, turn.began, &turn.asks, owner, status, approval, vitals)
    }
}

impl Status {
    pub fn ask(&self) -> Option<&Ask> {
        if let Status::Waiting(ask) = self { Some(ask) } else { None }
    }

    pub fn since(&self) -> Timestamp {
        match *self {
            Status::Busy { since } | Status::AtPrompt { since } => since,
            Status::Waiting(Ask { since, .. }) | Status::InDialog(Ask { since, .. }) => since,
        }
    }
}
