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
    /// One per file, so a session with copies has several.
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
    /// A call that needs leave and has started no process.
    pub approval: Option<Ask>,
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
    Busy { since: Timestamp },
    Waiting(Ask),
    InDialog { since: Timestamp },
    AtPrompt { since: Timestamp },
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
    fn gist(&self) -> impl PartialEq {
        let Evidence { id, role, is_archived, turn, owner, status, approval, .. } = self;
        (id, role, is_archived, &turn.phase, turn.began, &turn.asks, owner, status, approval)
    }
}

impl Status {
    pub fn since(&self) -> Timestamp {
        match *self {
            Status::Busy { since } | Status::InDialog { since } | Status::AtPrompt { since } => since,
            Status::Waiting(Ask { since, .. }) => since,
        }
    }
}
