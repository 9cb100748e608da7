//! One session, as every list shows it.

use std::sync::Arc;

use adapters::Reason;
use aggregator::{Session, State, Urgency};
use jiff::Timestamp;
use strum::Display;

use super::text::plain;
use super::words;

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// For actions, and for what a row has no words for. Its own text is not safe to show.
    pub session: Arc<Session>,
    pub group: Group,
    /// The state whose colour it takes. It is idle, and so dim, once the row asks for nothing.
    pub tone: State,
    /// One or two words: "permission", "rate limit", "finished".
    pub status: &'static str,
    /// "seen", "snoozed" or "muted".
    pub note: Option<&'static str>,
    /// "shop-api/auth". It is never empty.
    pub label: String,
    /// "Claude". None while all sessions are of one kind of agent.
    pub agent: Option<&'static str>,
    pub title: Option<String>,
    pub branch: Option<String>,
    /// What it asks or last said, and else the best that is known: a reset time, or its title.
    pub text: String,
}

/// Displays as its heading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum Group {
    Blocked,
    Done,
    Working,
    Idle,
}

impl Row {
    pub fn new(session: Arc<Session>, names_its_agent: bool) -> Row {
        let is_at_rest = session.urgency() <= Urgency::SetAside || session.hidden.is_some();
        let title = session.title.as_deref().map(plain);
        let excerpt = session.excerpt.as_ref().map(|excerpt| excerpt.as_str().to_owned());
        Row {
            group: Group::of(session.state),
            tone: if is_at_rest { State::Idle } else { session.state },
            status: words::status(session.state, session.reason),
            note: note(&session),
            label: words::label(&session),
            agent: names_its_agent.then(|| session.provider.label()),
            branch: session.branch.as_deref().map(plain),
            text: excerpt.or_else(|| reset(&session)).or_else(|| title.clone()).unwrap_or_default(),
            title,
            session,
        }
    }

    /// "permission", "finished (seen)".
    pub fn status_and_note(&self) -> String {
        self.note.map_or_else(|| self.status.to_owned(), |note| format!("{} ({note})", self.status))
    }

    /// For where there is room for one word. A session that is only seen keeps its status while it is blocked.
    pub fn status_or_note(&self) -> &'static str {
        self.note.filter(|_| self.tone == State::Idle).unwrap_or(self.status)
    }

    /// How long it has been in its state: "12s", "47m".
    pub fn age(&self, now: Timestamp) -> String {
        words::age(self.session.since, now)
    }

    /// The row in one line, for a tooltip, a menu or a screen reader. The text comes last, so cut at will:
    /// "permission · 47m · shop-api · Claude · Bash: make". It changes at most once a minute by itself.
    pub fn line(&self, now: Timestamp) -> String {
        let (status, wait) = (self.status_and_note(), words::wait(self.session.since, now));
        let parts = [Some(&*status), wait.as_deref(), Some(&self.label), self.agent, Some(&self.text)];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
    }

    /// Whether each word of the filter is somewhere in what is known of the session, in any case.
    pub fn matches(&self, filter: &str) -> bool {
        let own = [&self.label, &self.text, self.status, self.session.provider.label()];
        let state = words::status(self.session.state, None);
        let optional = [self.title.as_deref(), self.branch.as_deref(), self.session.project.as_deref()];
        let known = own.into_iter().chain([state]).chain(self.note).chain(optional.into_iter().flatten());
        let known = known.collect::<Vec<_>>().join("\n").to_lowercase();
        filter.to_lowercase().split_whitespace().all(|word| known.contains(word))
    }
}

impl Group {
    fn of(state: State) -> Group {
        match state {
            State::NeedsInput => Group::Blocked,
            State::Failed | State::YourTurn => Group::Done,
            State::Stalled | State::Working => Group::Working,
            State::Idle => Group::Idle,
        }
    }
}

fn note(session: &Session) -> Option<&'static str> {
    let notes = [
        (session.muted, "muted"),
        (session.snoozed_until.is_some(), "snoozed"),
        (session.acknowledged, "seen"),
    ];
    notes.into_iter().find_map(|(applies, note)| applies.then_some(note))
}

fn reset(session: &Session) -> Option<String> {
    let full = session.rate_limits.iter().filter(|limit| limit.used_percent >= 100.0);
    let at = full.filter_map(|limit| limit.resets_at).max()?;
    (session.reason == Some(Reason::RateLimit))
        .then(|| format!("Resets at {}", words::clock(at, session.since)))
}
