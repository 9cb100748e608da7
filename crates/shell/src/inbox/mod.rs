//! The one view model from which every surface is drawn.
//!
//! An [`Inbox`] is made from a snapshot and a [`Card`] from an alert, by plain functions, so a window's
//! process can make its own. All their text is one plain line. A surface only escapes it for its markup.

mod card;
mod counts;
mod find;
mod row;
#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
mod tests;
pub mod text;
pub mod words;

use std::sync::Arc;

use adapters::Provider;
use aggregator::{Session, Snapshot, State};
use jiff::Timestamp;

pub use self::card::Card;
pub use self::counts::{Count, Counts, Urgent};
pub use self::find::find;
pub use self::row::{Group, Row};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Inbox {
    /// In the one order.
    pub rows: Vec<Row>,
    pub snapshot: Arc<Snapshot>,
}

/// How the sessions of one kind of agent stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AgentStatus {
    pub provider: Provider,
    /// The [`Row::tone`] of its most urgent session.
    pub tone: State,
}

impl Inbox {
    pub fn new(snapshot: impl Into<Arc<Snapshot>>) -> Inbox {
        let snapshot = snapshot.into();
        let sessions = &snapshot.sessions;
        let has_several_agents = sessions.array_windows().any(|[one, next]| one.provider != next.provider);
        let rows = sessions.iter().map(|session| Row::new(session.clone(), has_several_agents)).collect();
        Inbox { rows, snapshot }
    }

    /// The rows that match what the user has typed, in the one order.
    pub fn filtered(&self, filter: &str) -> Vec<&Row> {
        self.rows.iter().filter(|row| row.matches(filter)).collect()
    }

    /// The same rows under their headings. No group is empty.
    pub fn groups(&self, filter: &str) -> Vec<(Group, Vec<&Row>)> {
        let mut rows = self.filtered(filter);
        rows.sort_by_key(|row| row.group);
        rows.chunk_by(|one, next| one.group == next.group)
            .map(|rows| (rows[0].group, rows.to_vec()))
            .collect()
    }

    /// The most urgent row, unless nothing is going on.
    pub fn lead(&self) -> Option<&Row> {
        self.rows.first().filter(|row| row.tone != State::Idle)
    }

    /// Where "next" goes, the best first: to the sessions that need the user, or else to those at work.
    pub fn to_visit(&self, user_is_at: impl Fn(&Session) -> bool) -> Vec<Arc<Session>> {
        let is_needed = self.lead().is_some_and(|lead| lead.session.needs_user());
        let is_worth_it =
            |row: &&Row| if is_needed { row.session.needs_user() } else { row.tone != State::Idle };
        let mut sessions: Vec<_> =
            self.rows.iter().filter(is_worth_it).map(|row| row.session.clone()).collect();
        // Blocked sessions keep their places once they are seen, so the user is taken round them.
        if sessions.len() > 1 && sessions[0].acknowledged {
            let here = sessions.iter().position(|session| user_is_at(session));
            sessions.rotate_left(here.map_or(0, |here| here + 1));
        }
        sessions
    }

    pub fn counts(&self) -> Counts {
        Counts::of(self.rows.iter().map(|row| &*row.session))
    }

    /// What an icon shows.
    pub fn urgent(&self) -> Urgent {
        Urgent::of(&self.rows)
    }

    /// One for each kind of agent that has a session, always in the same order.
    pub fn agents(&self) -> Vec<AgentStatus> {
        let status = |&provider: &Provider| {
            let first = self.rows.iter().find(|row| row.session.provider == provider)?;
            Some(AgentStatus { provider, tone: first.tone })
        };
        Provider::ALL.iter().filter_map(status).collect()
    }

    /// "2 blocked · 3 finished · 4 working". It holds no text from any session.
    pub fn summary(&self) -> String {
        self.counts().to_string()
    }

    /// The summary for a bar: "2 blocked 47m · 3 finished (paused)". It holds no text from any session, and
    /// changes at most once a minute by itself.
    pub fn brief(&self, now: Timestamp) -> String {
        self.counts().timed(None, now) + &words::caveats(&self.snapshot)
    }

    /// The same, naming the session that needs the user first: "2 blocked 47m (shop-api) · 3 finished".
    pub fn headline(&self, now: Timestamp) -> String {
        let named = self.lead().filter(|row| row.session.needs_user());
        self.counts().timed(named, now) + &words::caveats(&self.snapshot)
    }

    /// Sentences on why alerts or sessions may be missing: a pause, lost links and problems.
    pub fn notices(&self, now: Timestamp) -> Vec<String> {
        words::pause(&self.snapshot, now).into_iter().chain(words::troubles(&self.snapshot)).collect()
    }
}
