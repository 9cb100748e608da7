//! What a session's own records tell of the process that runs it.

use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use crate::source::World;
use crate::turn::{Phase, Turn};

/// A record this young has been read as it was written.
const FRESH: Duration = Duration::from_secs(5);

/// A process is on one session at a time.
#[derive(Debug, Clone)]
pub(crate) struct Trace<'a, K> {
    pub(crate) key: K,
    pub(crate) folder: &'a str,
    /// When it was made, which a process does as it starts.
    pub(crate) opened: Timestamp,
    /// When it was last taken up, as by a prompt. Processes are listed again only when this changes.
    pub(crate) used: Timestamp,
    /// Its process had not moved on to another session by then. The end of time while it cannot.
    pub(crate) held_until: Timestamp,
    /// Its process must be running at this moment, and so is among those that are listed.
    pub(crate) is_attended: bool,
}

impl<'a, K> Trace<'a, K> {
    pub(crate) fn of(key: K, folder: &'a str, opened: Timestamp, turn: &Turn, world: &World) -> Self {
        let heard = turn.heard.unwrap_or(opened);
        Trace {
            key,
            folder,
            opened,
            used: turn.began.unwrap_or(heard),
            held_until: if turn.phase == Phase::Open { Timestamp::MAX } else { heard },
            // A headless run can be over as soon as it has answered.
            is_attended: matches!(turn.phase, Phase::Open | Phase::Idle) && is_fresh(heard, world),
        }
    }

    /// A process has loaded the session, with no prompt so far.
    pub(crate) fn take_up(&mut self, at: Timestamp, world: &World) {
        (self.used, self.held_until) = (at, self.held_until.max(at));
        self.is_attended |= is_fresh(at, world);
    }
}

fn is_fresh(stamp: Timestamp, world: &World) -> bool {
    elapsed(stamp, world.now.wall) < FRESH
}
