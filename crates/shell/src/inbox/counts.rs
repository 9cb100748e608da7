//! How many sessions are in each state.

use std::fmt;

use aggregator::{Session, State, Urgency};
use jiff::Timestamp;

use super::row::Row;
use super::text::cut_start;
use super::words;

const LABEL_WIDTH: usize = 24;
/// What is counted, in the order in which it is said.
const WORDS: [&str; 7] = ["blocked", "failed", "finished", "stalled", "working", "snoozed", "muted"];

/// Displays as "2 blocked · 3 finished", or as "idle".
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counts(pub Vec<Count>);

/// Displays as "2 blocked".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Count {
    pub sessions: usize,
    pub word: &'static str,
    /// The state whose colour it takes.
    pub tone: State,
    /// When the longest wait began.
    pub since: Timestamp,
}

/// The most urgent state, with a number to put beside it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Urgent {
    pub state: State,
    /// How many sessions need the user. If none does, how many are in that state, and 0 for idle.
    pub count: usize,
}

impl Counts {
    pub(super) fn of<'a>(sessions: impl Iterator<Item = &'a Session> + Clone) -> Counts {
        let count = |word| {
            let members = sessions.clone().filter(|session| counted_as(session) == Some(word));
            let oldest = members.clone().min_by_key(|session| session.since)?;
            let tone = if oldest.urgency() == Urgency::SetAside { State::Idle } else { oldest.state };
            Some(Count { sessions: members.count(), word, tone, since: oldest.since })
        };
        Counts(WORDS.into_iter().filter_map(count).collect())
    }

    /// With how long the blocked have waited, and the label of `named` behind the count that holds it.
    pub(super) fn timed(&self, named: Option<&Row>, now: Timestamp) -> String {
        self.joined(|count| {
            let wait = words::wait(count.since, now).filter(|_| count.tone == State::NeedsInput);
            let label = named
                .filter(|row| row.tone == count.tone)
                .map(|row| format!("({})", cut_start(&row.label, LABEL_WIDTH)));
            [Some(count.to_string()), wait, label].into_iter().flatten().collect::<Vec<_>>().join(" ")
        })
    }

    fn joined(&self, say: impl Fn(&Count) -> String) -> String {
        if self.0.is_empty() {
            "idle".to_owned()
        } else {
            self.0.iter().map(say).collect::<Vec<_>>().join(" · ")
        }
    }
}

impl Urgent {
    pub(super) fn of(rows: &[Row]) -> Urgent {
        let state = rows.first().map_or(State::Idle, |row| row.tone);
        let counts = |row: &&Row| match state {
            State::Idle => false,
            State::Working | State::Stalled => row.tone == state,
            _ => row.tone.is_handoff(),
        };
        Urgent { state, count: rows.iter().filter(counts).count() }
    }
}

fn counted_as(session: &Session) -> Option<&'static str> {
    let is_done_with = session.acknowledged && session.state != State::NeedsInput;
    match session.urgency() {
        _ if session.hidden.is_some() => None,
        Urgency::Idle => None,
        Urgency::SetAside if is_done_with => None,
        Urgency::SetAside => Some(if session.muted { "muted" } else { "snoozed" }),
        _ => Some(words::status(session.state, None)),
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.joined(Count::to_string))
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.sessions, self.word)
    }
}
