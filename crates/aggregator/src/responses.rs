//! What the user has done about alerts. It flows back from the notifier.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::snapshot::{Key, Session, Thread};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Responses {
    pub acknowledged: BTreeSet<Key>,
    /// Each with the end of its snooze.
    pub snoozed: BTreeMap<Key, Timestamp>,
    pub muted: Vec<Thread>,
    pub pause: Option<Pause>,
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
