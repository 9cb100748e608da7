//! Whether the user is in a session's own pane, and when to ask again.

use std::time::Duration;

use watcher::Steady;

/// How soon a held alert notices that the user has left.
const WHILE_THERE: Duration = Duration::from_secs(1);
/// Each question may run a program, and a finished turn can stay unseen for hours.
const WHILE_FRESH: Duration = Duration::from_secs(2);
const FRESH_FOR: Duration = Duration::from_mins(10);
const LATER: Duration = Duration::from_secs(5);
/// A question that has had no answer for this long was lost.
const UNANSWERED: Duration = Duration::from_secs(10);

/// Whether the keyboard goes to a session's own pane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    There,
    /// Or it cannot be proven just now.
    Elsewhere,
    /// Asking again is no use while the session stays in its state.
    Unknowable,
}

/// The answers so far about one handoff.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lookout {
    pub(crate) began: Steady,
    /// None until the first answer.
    pub(crate) presence: Option<Presence>,
    arrived: Option<Steady>,
    next: Steady,
}

impl Lookout {
    pub(crate) fn new(now: Steady) -> Lookout {
        Lookout { began: now, presence: None, arrived: None, next: now }
    }

    pub(crate) fn next_question(&self) -> Option<Steady> {
        (self.presence != Some(Presence::Unknowable)).then_some(self.next)
    }

    pub(crate) fn asked(&mut self, now: Steady) {
        self.next = now + UNANSWERED;
    }

    pub(crate) fn ask_again(&mut self) {
        self.next = self.began;
    }

    /// Returns for how long the user has now been there.
    pub(crate) fn answered(&mut self, presence: Presence, now: Steady) -> Duration {
        let wait = match presence {
            Presence::There => WHILE_THERE,
            _ if now.since(self.began) < FRESH_FOR => WHILE_FRESH,
            _ => LATER,
        };
        self.arrived = (presence == Presence::There).then(|| self.arrived.unwrap_or(now));
        (self.presence, self.next) = (Some(presence), now + wait);
        self.arrived.map_or(Duration::ZERO, |arrived| now.since(arrived))
    }
}
