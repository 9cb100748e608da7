//! A command that is due and has no process is waiting for the user's leave.
//!
//! Several agents write nothing when they ask for that leave, and nothing when they get it. The coming of
//! the command's process is then the only sign of either.

use std::time::Duration;

use jiff::Timestamp;
use watcher::{Now, Steady};

use crate::pace::Pace;
use crate::process::Process;

/// A process's start is known only in ticks of the kernel's clock.
const START_PRECISION: Duration = Duration::from_millis(50);
const QUICKEST_LOOK: Duration = Duration::from_millis(125);
/// Keeps up with a person's answer.
const SLOWEST_LOOK: Duration = Duration::from_secs(1);

/// The wait for one command's process.
#[derive(Debug, Clone)]
pub(crate) struct Launch {
    due: Steady,
    patience: Duration,
    pace: Pace,
    sight: Sight,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Sight {
    /// It is too early to tell, or the system does not say.
    Unknown,
    Withheld,
    Started,
}

impl Launch {
    /// `patience` is the longest that this agent takes to start a command that needs no leave.
    pub(crate) fn new(due: Timestamp, patience: Duration, now: Now) -> Launch {
        let due = now.place(due);
        Launch { due, patience, pace: Pace::new(due, QUICKEST_LOOK..=SLOWEST_LOOK), sight: Sight::Unknown }
    }

    /// If it is time to look, asks for the processes that could be the command, or None if they cannot be
    /// listed. Those from before it was due, like servers and background commands, do not count.
    pub(crate) fn look(&mut self, now: Now, candidates: impl FnOnce() -> Option<Vec<Process>>) {
        if self.has_started() || !self.pace.take_turn(now.steady) {
            return;
        }
        self.sight = match candidates() {
            Some(found) if found.iter().any(|process| self.could_be(process, now)) => Sight::Started,
            Some(_) if now.steady >= self.due + self.patience => Sight::Withheld,
            _ => self.sight,
        };
    }

    /// Whether a process is young enough to be the command.
    pub(crate) fn could_be(&self, process: &Process, now: Now) -> bool {
        process.age <= now.steady.since(self.due) + START_PRECISION
    }

    /// Whether the command waits for the user.
    pub(crate) fn is_withheld(&self) -> bool {
        self.sight == Sight::Withheld
    }

    /// It stays so when the process ends, since that is no new prompt.
    pub(crate) fn has_started(&self) -> bool {
        self.sight == Sight::Started
    }

    pub(crate) fn next_look(&self, now: Now) -> Option<Duration> {
        (!self.has_started()).then(|| self.pace.next_look(now.steady))
    }
}
