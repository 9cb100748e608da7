//! When a session was last active, and whether that can still have been the work of its owner.

use std::time::Duration;

use jiff::Timestamp;
use watcher::Steady;

use crate::owner::Owner;
use crate::source::World;

/// How far apart a process's coming or going and its writes may be stamped.
pub(crate) const SLACK: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Activity {
    last: Steady,
    /// Events from this time on are not the work of an owner that has gone.
    last_words: Steady,
}

impl Activity {
    pub(crate) fn new(world: &World) -> Activity {
        Activity { last: world.now.steady, last_words: world.started }
    }

    /// The time of its last event, or of its owner's end.
    pub(crate) fn last(self) -> Steady {
        self.last
    }

    /// `at` is by our clock.
    pub(crate) fn note_event(&mut self, at: Timestamp, world: &World) {
        self.last = world.now.place(at);
    }

    pub(crate) fn note_owner(&mut self, before: Owner, after: Owner, world: &World) {
        if after != before && matches!(after, Owner::Gone { at: Some(_), .. }) {
            (self.last, self.last_words) = (world.now.steady, world.now.steady + SLACK);
        }
    }

    /// A conversation that goes on after its owner has gone has an owner that cannot be seen from here.
    pub(crate) fn credible(self, owner: Owner) -> Owner {
        match owner {
            Owner::Gone { .. } if self.last >= self.last_words => Owner::Unknown,
            owner => owner,
        }
    }
}
