//! What is remembered of a session from one snapshot to the next.

use std::time::Duration;

use jiff::Timestamp;
use watcher::Steady;

use crate::ages::Timer;
use crate::decide::Verdict;
use crate::policy::Ageing;
use crate::responses::{Leftover, Responses};
use crate::snapshot::{Key, State, Transition};

const RECENT_STATES: usize = 8;
/// An old handoff does not vanish the moment that it is seen, so that seeing it can be undone.
const TIME_TO_UNDO: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) recent: Vec<Transition>,
    pub(crate) key: Option<Key>,
    pub(crate) backlog: bool,
    pub(crate) written: Option<Steady>,
    pub(crate) last_blocked: Option<Steady>,
    /// What stands arose under the eyes of this monitor, or of an earlier one.
    was_watched: bool,
    seen: Option<Steady>,
    is_held: bool,
}

impl Memory {
    pub(crate) fn of(leftover: &Leftover) -> Memory {
        Memory {
            recent: vec![Transition { state: leftover.state, at: leftover.since }],
            key: Some(leftover.key.clone()),
            backlog: true,
            was_watched: true,
            ..Memory::default()
        }
    }

    /// The failure that stands, and when it began.
    pub(crate) fn failure(&self) -> Option<(&Key, Timestamp)> {
        let last = self.recent.last().filter(|last| last.state == State::Failed)?;
        Some((self.key.as_ref()?, last.at))
    }

    /// Whether a handoff stands that arose under the monitor's eyes, and that is kept for the user to see.
    pub(crate) fn is_held(&self) -> bool {
        self.is_held
    }

    /// A session that expires stays listed for a moment, which tells its expiry from its end.
    pub(crate) fn has_just_changed(&self, timer: &mut Timer) -> bool {
        let [.., _, last] = self.recent[..] else { return false };
        !timer.is_past(timer.at(last.at) + TIME_TO_UNDO)
    }

    /// Takes in whether the user has seen what stands.
    pub(crate) fn review(
        &mut self,
        is_listed: bool,
        responses: &Responses,
        ageing: &Ageing,
        timer: &mut Timer,
    ) {
        let is_seen = self.key.as_ref().is_some_and(|key| responses.has_seen(key));
        self.seen = is_seen.then(|| self.seen.unwrap_or(timer.now.steady));
        let is_handoff = self.recent.last().is_some_and(|last| last.state.is_handoff());
        let grace = TIME_TO_UNDO.min(ageing.handoff_unattended);
        self.is_held = is_listed
            && is_handoff
            && self.was_watched
            && self.seen.is_none_or(|seen| !timer.is_past(seen + grace));
    }

    /// Returns when the verdict's state began. `written` is the time of the files that have just been read.
    pub(crate) fn note(
        &mut self,
        verdict: &Verdict,
        key: Option<Key>,
        written: Option<Steady>,
        is_first: bool,
        ageing: &Ageing,
        timer: &Timer,
    ) -> Timestamp {
        let last = self.recent.last().copied();
        if let Some(last) = last.filter(|last| last.state == verdict.state && key == self.key) {
            return last.at;
        }
        let wait = if verdict.state == State::Stalled { ageing.stall } else { Default::default() };
        self.backlog = is_first || verdict.since.is_some_and(|since| timer.at(since) + wait < Steady::START);
        (self.key, self.was_watched) = (key, !self.backlog);
        // A record's own stamp can be far older than its writing, and another file's writing older than both.
        self.written = written.zip(verdict.since).map(|(written, since)| written.max(timer.at(since)));
        // Work that goes on after an answer has an earlier stamp, that of its turn.
        let is_in_order = |at: &Timestamp| *at <= timer.now.wall && last.is_none_or(|last| last.at <= *at);
        let at = verdict.since.filter(is_in_order).unwrap_or(timer.now.wall);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_STATES - 1));
        self.recent.push(Transition { state: verdict.state, at });
        at
    }
}
