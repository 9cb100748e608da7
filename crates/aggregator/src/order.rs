//! The one order, which every list, bar and pop-up follows.

use std::cmp::Ordering;

use crate::snapshot::{Session, State};

/// In rising order of urgency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Idle,
    /// A turn's end that was seen, and whatever the user has snoozed or muted.
    SetAside,
    Working,
    Stalled,
    /// Seen is not answered.
    SeenAndBlocked,
    Finished,
    Failed,
    Blocked,
}

impl Urgency {
    pub fn of(state: State, is_seen: bool) -> Urgency {
        match (state, is_seen) {
            (State::Idle, _) => Urgency::Idle,
            (State::Failed | State::YourTurn, true) => Urgency::SetAside,
            (State::Working, _) => Urgency::Working,
            (State::Stalled, _) => Urgency::Stalled,
            (State::NeedsInput, true) => Urgency::SeenAndBlocked,
            (State::YourTurn, false) => Urgency::Finished,
            (State::Failed, false) => Urgency::Failed,
            (State::NeedsInput, false) => Urgency::Blocked,
        }
    }
}

impl Session {
    pub fn urgency(&self) -> Urgency {
        let is_silenced = self.state >= State::Stalled && (self.muted || self.snoozed_until.is_some());
        if is_silenced { Urgency::SetAside } else { Urgency::of(self.state, self.acknowledged) }
    }

    /// Blocked, or at the end of a turn that the user has not seen.
    pub fn needs_user(&self) -> bool {
        self.urgency() >= Urgency::SeenAndBlocked
    }

    /// Sorts the most urgent first. Among equals, the longest wait leads, and else the newest.
    pub fn inbox_order(&self, other: &Session) -> Ordering {
        let waits = self.state >= State::Stalled;
        let by_age = if waits { self.since.cmp(&other.since) } else { other.since.cmp(&self.since) };
        other.urgency().cmp(&self.urgency()).then(by_age)
    }
}
