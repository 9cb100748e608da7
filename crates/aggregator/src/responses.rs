//! What the user has done about alerts. It flows back from the notifier.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use adapters::{Provider, SessionId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::snapshot::{Key, Session, State, Thread};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Responses {
    pub acknowledged: BTreeSet<Key>,
    /// Each with the end of its snooze.
    pub snoozed: BTreeMap<Key, Timestamp>,
    pub muted: Vec<Thread>,
    pub pause: Option<Pause>,
    /// Empty once the first snapshot has shown which of them still stand.
    pub leftovers: Vec<Leftover>,
}

/// A handoff that arose under the eyes of an earlier monitor, and that the user had yet to deal with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leftover {
    pub key: Key,
    pub provider: Provider,
    pub session: SessionId,
    pub state: State,
    pub since: Timestamp,
    pub file: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    /// None lasts until the user resumes.
    pub until: Option<Timestamp>,
    /// Alerts still reach the event stream and the user's commands.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub screen_only: bool,
}

impl Responses {
    pub fn leftovers_of(&self, provider: Provider) -> impl Iterator<Item = &Leftover> {
        self.leftovers.iter().filter(move |leftover| leftover.provider == provider)
    }

    pub(crate) fn mark(&self, session: &mut Session) {
        let key = session.key.as_ref();
        session.acknowledged |= key.is_some_and(|key| self.acknowledged.contains(key));
        session.snoozed_until = key.and_then(|key| self.snoozed.get(key).copied());
        session.muted = self.muted.iter().any(|thread| session.is(thread));
    }

    pub(crate) fn has_seen(&self, key: &Key) -> bool {
        self.acknowledged.contains(key)
    }
}
