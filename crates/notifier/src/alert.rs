//! What the notifier sends. [`Alert`] and [`Retraction`] are also lines of `watch --json`.

use adapters::{Provider, Reason, SessionId};
use aggregator::{Host, Key, Session, State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Notice {
    Alert(Alert),
    Retract(Retraction),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alert {
    pub key: Key,
    pub provider: Provider,
    pub session: SessionId,
    pub kind: State,
    pub since: Timestamp,
    /// This and the fields below are null with details off.
    pub reason: Option<Reason>,
    pub title: Option<String>,
    pub project: Option<String>,
    pub host: Option<Host>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retraction {
    pub key: Key,
    pub why: Why,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Why {
    Answered,
    Acknowledged,
    Ended,
    Expired,
}

impl Alert {
    pub fn new(key: Key, session: &Session, details: bool) -> Alert {
        let detailed = details.then_some(session);
        Alert {
            key,
            provider: session.provider,
            session: session.id.clone(),
            kind: session.state,
            since: session.since,
            reason: detailed.and_then(|session| session.reason),
            title: detailed.and_then(|session| session.title.clone()),
            project: detailed.and_then(|session| session.project.clone()),
            host: detailed.and_then(|session| session.host.clone()),
        }
    }
}
