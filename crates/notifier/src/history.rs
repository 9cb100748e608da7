//! What is kept of past handoffs. It holds no text from a conversation.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use adapters::{Provider, Reason, SessionId};
use aggregator::{Host, Key, Leftover, Session, Snapshot, State, Thread};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use watcher::elapsed;

use crate::alert::Why;

/// One line of `history --json`. A later entry with the same key replaces it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub key: Key,
    pub provider: Provider,
    pub session: SessionId,
    pub host: Option<Host>,
    pub label: Option<String>,
    pub kind: State,
    pub reason: Option<Reason>,
    pub since: Timestamp,
    /// Null while it stands, and if it ended at an unknown time while no monitor ran.
    pub until: Option<Timestamp>,
    /// Null while it stands.
    pub outcome: Option<Why>,
    /// The session's file, while the handoff stands. By then it may be too old for a new monitor to look at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

impl Entry {
    /// The last word on each handoff that stood at some time in the last `span`, the newest last.
    pub fn latest(log: impl IntoIterator<Item = Entry>, span: Duration, now: Timestamp) -> Vec<Entry> {
        let by_key: BTreeMap<_, _> = log.into_iter().map(|entry| (entry.key.clone(), entry)).collect();
        let mut entries: Vec<_> = by_key.into_values().collect();
        entries.retain(|entry| elapsed(entry.until.unwrap_or(entry.since), now) <= span);
        entries.sort_by_key(|entry| entry.since);
        entries
    }

    /// None if that is unknown.
    pub fn waited(&self, now: Timestamp) -> Option<Duration> {
        let until = if self.outcome.is_some() { self.until? } else { now };
        Some(elapsed(self.since, until))
    }

    pub(crate) fn open(key: Key, session: &Session) -> Entry {
        Entry {
            key,
            provider: session.provider,
            session: session.id.clone(),
            host: session.host.clone(),
            label: session.label.clone(),
            kind: session.state,
            reason: session.reason,
            since: session.since,
            until: None,
            outcome: None,
            file: session.file.clone(),
        }
    }

    /// None for another machine's, which that machine keeps.
    pub(crate) fn leftover(&self) -> Option<Leftover> {
        self.host.is_none().then(|| Leftover {
            key: self.key.clone(),
            provider: self.provider,
            session: self.session.clone(),
            state: self.kind,
            since: self.since,
            file: self.file.as_ref().map(PathBuf::from),
        })
    }

    /// For one that ended while no monitor ran. The next state's start is all that tells when.
    pub(crate) fn closed_late(self, snapshot: &Snapshot) -> Entry {
        let thread = Thread { provider: self.provider, id: self.session.clone(), host: self.host.clone() };
        let until = snapshot.find(&thread).map(|session| session.since).filter(|until| *until > self.since);
        Entry { until, outcome: Some(Why::it_ended(&thread, snapshot)), file: None, ..self }
    }
}
