//! What the aggregator publishes. These types are the JSON of `status --json` and `watch --json`:
//! add fields freely, rename none.

use std::collections::BTreeMap;
use std::sync::Arc;

use adapters::{Client, Context, Excerpt, Pid, Provider, RateLimit, Reason, SessionId, text_id};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;
use watcher::Steady;

use crate::Rule;

pub const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub schema: u32,
    pub providers: BTreeMap<Provider, Status>,
    /// In the inbox's order.
    pub sessions: Vec<Arc<Session>>,
    #[serde(default)]
    pub remotes: Vec<Link>,
    /// Alerts are silenced.
    #[serde(default)]
    pub paused: bool,
    /// Null too for a pause that lasts until the user resumes.
    pub paused_until: Option<Timestamp>,
    /// The pause leaves the event stream and the user's commands running.
    #[serde(default)]
    pub paused_screen_only: bool,
    /// What is wrong with the monitor itself, in sentences for the user.
    #[serde(default)]
    pub problems: Vec<String>,
}

/// A provider's most urgent session.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub state: State,
    pub acknowledged: bool,
    pub session: Option<SessionId>,
}

/// One row. Its text comes from transcripts and other machines, so escape it wherever it is shown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub provider: Provider,
    pub id: SessionId,
    pub state: State,
    pub reason: Option<Reason>,
    #[serde(default)]
    pub acknowledged: bool,
    pub since: Timestamp,
    pub title: Option<String>,
    pub project: Option<String>,
    /// The repository and the worktree, or else the project, behind any host: `box:shop-api/auth`.
    pub label: Option<String>,
    pub repo: Option<String>,
    /// What it asks, or last said.
    pub excerpt: Option<Excerpt>,
    #[serde(default)]
    pub muted: bool,
    pub snoozed_until: Option<Timestamp>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    /// The process that writes the session, while it is known to be running.
    pub pid: Option<Pid>,
    pub host: Option<Host>,
    /// Names the handoff or stall that stands now.
    pub key: Option<Key>,
    /// Whether the agent is running. Null where that cannot be told.
    pub live: Option<bool>,
    /// The tool that is running or waiting for leave.
    pub tool: Option<String>,
    pub context: Option<Context>,
    #[serde(default)]
    pub rate_limits: Vec<RateLimit>,
    /// How long the turn that ended took.
    pub turn_seconds: Option<u64>,
    #[serde(default)]
    pub client: Client,
    pub client_id: Option<String>,
    /// The agent's folder that holds the session.
    pub root: Option<String>,
    #[serde(default)]
    pub rule: Rule,
    /// The last few states, oldest first, ending in the present one.
    #[serde(default)]
    pub recent: Vec<Transition>,
    /// Set only on the extra rows of `status --all`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<Hidden>,
    /// The handoff was already there when the monitor started.
    #[serde(skip)]
    pub backlog: bool,
    /// When the record that began its state was written, if the monitor came to it later.
    #[serde(skip)]
    pub written: Option<Steady>,
    /// The file that holds its handoff, by which a later monitor finds that again.
    #[serde(skip)]
    pub file: Option<String>,
}

/// Names a session, whatever becomes of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    pub provider: Provider,
    pub id: SessionId,
    pub host: Option<Host>,
}

/// In rising order of urgency.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    #[default]
    Idle,
    Working,
    Stalled,
    YourTurn,
    Failed,
    NeedsInput,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transition {
    pub state: State,
    pub at: Timestamp,
}

/// Why a session has no row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Hidden {
    Automation,
    Subagent,
    Archived,
    Ignored,
}

/// The connection to another machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub host: Host,
    pub connected: bool,
}

text_id! {
    /// Names one handoff, however often and wherever it is seen.
    Key
}

text_id! {
    /// The name that the settings give to another machine.
    Host
}

impl Host {
    /// A problem of this machine or of its link, as it stands among ours.
    pub fn says(&self, problem: &str) -> String {
        format!("{self}: {problem}")
    }
}

impl State {
    pub fn is_handoff(self) -> bool {
        self >= State::YourTurn
    }
}

impl Session {
    /// A session of which nothing else is known.
    pub fn new(provider: Provider, id: SessionId, state: State, since: Timestamp) -> Session {
        Session {
            provider,
            id,
            state,
            since,
            reason: None,
            acknowledged: false,
            title: None,
            project: None,
            label: None,
            repo: None,
            excerpt: None,
            muted: false,
            snoozed_until: None,
            cwd: None,
            branch: None,
            pid: None,
            host: None,
            key: None,
            live: None,
            tool: None,
            context: None,
            rate_limits: Vec::new(),
            turn_seconds: None,
            client: Client::default(),
            client_id: None,
            root: None,
            rule: Rule::default(),
            recent: Vec::new(),
            hidden: None,
            backlog: false,
            written: None,
            file: None,
        }
    }

    pub fn thread(&self) -> Thread {
        Thread { provider: self.provider, id: self.id.clone(), host: self.host.clone() }
    }

    /// Through whichever host it is seen, since that can change.
    pub fn is(&self, thread: &Thread) -> bool {
        self.id == thread.id && self.provider == thread.provider
    }

    /// A handoff that the user has not acknowledged.
    pub fn is_waiting(&self) -> bool {
        self.state.is_handoff() && !self.acknowledged
    }
}

impl Snapshot {
    pub fn find(&self, thread: &Thread) -> Option<&Arc<Session>> {
        self.sessions.iter().find(|session| session.is(thread))
    }

    pub fn lost_links(&self) -> impl Iterator<Item = &Host> {
        self.remotes.iter().filter(|link| !link.connected).map(|link| &link.host)
    }

    /// Whether the sessions of this host may be missing only because its link is down.
    pub fn is_cut_off(&self, host: Option<&Host>) -> bool {
        self.lost_links().any(|lost| Some(lost) == host)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Arc<Session>> {
        self.sessions.iter().filter(|session| session.is_waiting())
    }
}
