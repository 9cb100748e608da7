//! What is remembered of a session from one snapshot to the next.

use std::time::Duration;

use jiff::Timestamp;
use watcher::Steady;

use crate::ages::Timer;
use crate::decide::Verdict;
use crate::policy::Ageing;
use crate::responses::Responses;
use crate::snapshot::{Key, State, Transition};

const RECENT_STATES: usize = 8;
/// An old handoff does not vanish the moment that it is seen, so that seeing it can be undone.
const TIME_TO_UNDO: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) recent: Vec<Transition>,
    pub(crate) key: Option<Key>,
    pub(crate) backlog: bool,
    pub(crate) last_blocked: Option<Steady>,
    seen: Option<Steady>,
    is_held: bool,
}

impl Memory {
    /// Whether a handoff stands that arose under the monitor's eyes, and that is kept for the user to see.
    pub(crate) fn is_held(&self) -> bool {
        self.is_held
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
            && !self.backlog
            && self.seen.is_none_or(|seen| !timer.is_past(seen + grace));
    }

    /// Returns when the verdict's state began.
    pub(crate) fn note(
        &mut self,
        verdict: &Verdict,
        key: Option<Key>,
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
        self.key = key;
        // Work that goes on after an answer has an earlier stamp, that of its turn.
        let is_in_order = |at: &Timestamp| *at <= timer.now.wall && last.is_none_or(|last| last.at <= *at);
        let at = verdict.since.filter(is_in_order).unwrap_or(timer.now.wall);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_STATES - 1));
        self.recent.push(Transition { state: verdict.state, at });
        at
    }
}
