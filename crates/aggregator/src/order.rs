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

impl Session {
    pub fn urgency(&self) -> Urgency {
        match (self.state, self.acknowledged) {
            (State::Idle, _) => Urgency::Idle,
            (State::Working, _) => Urgency::Working,
            _ if self.is_silenced() => Urgency::SetAside,
            (State::Stalled, _) => Urgency::Stalled,
            (State::NeedsInput, true) => Urgency::SeenAndBlocked,
            (State::Failed | State::YourTurn, true) => Urgency::SetAside,
            (State::YourTurn, false) => Urgency::Finished,
            (State::Failed, false) => Urgency::Failed,
            (State::NeedsInput, false) => Urgency::Blocked,
        }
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
