//! What the notifier sends. [`Alert`] and [`Retraction`] are also lines of `watch --json`.

use adapters::{Excerpt, Provider, Reason, SessionId};
use aggregator::{Host, Key, Rule, Session, Snapshot, State, Thread};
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
    /// This and the next five fields are null with details off.
    pub reason: Option<Reason>,
    pub title: Option<String>,
    pub project: Option<String>,
    pub host: Option<Host>,
    pub label: Option<String>,
    /// In a [`Notice`] it is null unless the user has asked for it.
    pub excerpt: Option<Excerpt>,
    /// Only alerts on screen have any but the first.
    #[serde(default, skip_serializing_if = "Occasion::is_handoff")]
    pub occasion: Occasion,
}

/// Why an alert is on screen.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    #[default]
    Handoff,
    /// The session is still blocked.
    Reminder,
    /// The user is back, and this one alert stands for all of these, the most urgent first. It has a key of
    /// its own, and the other fields of the first.
    Return(Vec<Alert>),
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
            label: detailed.and_then(|session| session.label.clone()),
            excerpt: detailed.and_then(|session| session.excerpt.clone()),
            occasion: Occasion::Handoff,
        }
    }

    pub fn thread(&self) -> Thread {
        Thread { provider: self.provider, id: self.session.clone(), host: self.host.clone() }
    }
}

impl Why {
    /// For a handoff of this session that no longer stands in `snapshot`.
    pub fn it_ended(thread: &Thread, snapshot: &Snapshot) -> Why {
        match snapshot.find(thread).map(|session| session.rule) {
            None | Some(Rule::Exited | Rule::Died) => Why::Ended,
            Some(Rule::Expired) => Why::Expired,
            Some(_) => Why::Answered,
        }
    }
}

impl Occasion {
    fn is_handoff(&self) -> bool {
        *self == Occasion::Handoff
    }
}
