//! An agent's clock can differ from ours, as in a virtual machine that has slept. What we saw arrive is
//! new whatever its stamp, and that tells by how much.

use jiff::{SignedDuration, Timestamp};
use watcher::Now;

use crate::evidence::{Evidence, Status};

/// A record can be written, or noticed, this long after its stamp by a clock that is right.
const USUAL_DELAY: SignedDuration = SignedDuration::from_secs(10);

/// How far one session's stamps are behind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Lag(SignedDuration);

impl Lag {
    /// Something with this stamp has just been written.
    pub(crate) fn witness(&mut self, stamp: Timestamp, now: Timestamp) {
        let seen = now.duration_since(stamp);
        if seen.abs() <= USUAL_DELAY {
            self.0 = SignedDuration::ZERO;
        } else if (seen - self.0).abs() > USUAL_DELAY {
            self.0 = seen;
        }
    }

    pub(crate) fn corrected(self, stamp: Timestamp) -> Timestamp {
        stamp.checked_add(self.0).unwrap_or(stamp)
    }

    /// The present by the agent's clock, for whatever is compared with its stamps or joins them.
    pub(crate) fn clock(self, now: Now) -> Now {
        Now { wall: now.wall.checked_sub(self.0).unwrap_or(now.wall), ..now }
    }

    /// Moves each of the agent's stamps to our clock.
    pub(crate) fn correct(self, evidence: &mut Evidence) {
        let Evidence { turn, status, approval, visited, .. } = evidence;
        let status = status.as_mut().map(|status| match status {
            Status::Busy { since } | Status::AtPrompt { since } => since,
            Status::Waiting(ask) | Status::InDialog(ask) => &mut ask.since,
        });
        let calls = turn.calls.iter_mut().flat_map(|call| {
            [Some(&mut call.since), call.limit.as_mut().map(|(start, _)| start)].into_iter().flatten()
        });
        let asks = turn.asks.iter_mut().chain(approval).map(|ask| &mut ask.since);
        let others = [&mut turn.began, &mut turn.heard, &mut turn.stuck_since, visited].into_iter().flatten();
        others.chain(status).chain(calls).chain(asks).for_each(|stamp| *stamp = self.corrected(*stamp));
    }
}
