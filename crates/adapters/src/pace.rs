//! When to look again for something that makes no file event, like a new process or a terminal's title.

use std::ops::RangeInclusive;
use std::time::Duration;

use watcher::Steady;

/// A look is late by at most this part of the time waited so far.
const PART_OF_WAIT: u32 = 8;

/// Looks often at first, and less often the longer a wait has lasted.
#[derive(Debug, Clone)]
pub(crate) struct Pace {
    since: Steady,
    next: Steady,
    intervals: RangeInclusive<Duration>,
}

impl Pace {
    /// The first look is due once the shortest interval has passed. Intervals double, so paces whose bounds
    /// are a second times a power of two all look at the same moments, and share one wake-up.
    pub(crate) fn new(since: Steady, intervals: RangeInclusive<Duration>) -> Pace {
        Pace { since, next: since + *intervals.start(), intervals }
    }

    /// Whether to look now. If so, it counts as done.
    pub(crate) fn take_turn(&mut self, now: Steady) -> bool {
        let is_due = now >= self.next;
        if is_due {
            let longest = (now.since(self.since) / PART_OF_WAIT).min(*self.intervals.end());
            let mut interval = *self.intervals.start();
            while interval * 2 <= longest {
                interval *= 2;
            }
            let turns = now.since(Steady::START).div_duration_f64(interval).floor();
            self.next = Steady::START + interval.mul_f64(turns + 1.0);
        }
        is_due
    }

    pub(crate) fn next_look(&self, now: Steady) -> Duration {
        self.next.since(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The milliseconds at which a wait that began at `since` is looked at.
    fn looks(since: u64, until: u64) -> Vec<u64> {
        let at = |millis| Steady::START + Duration::from_millis(millis);
        let mut pace = Pace::new(at(since), Duration::from_millis(250)..=Duration::from_secs(2));
        (since..until).filter(|&millis| pace.take_turn(at(millis))).collect()
    }

    #[test]
    fn it_slows_down_and_falls_in_step_with_others() {
        assert_eq!(looks(100, 1100), [350, 500, 750, 1000]);
        assert!(looks(100, 61_000).ends_with(&[56_000, 58_000, 60_000]));
        assert!(looks(7_777, 61_000).ends_with(&[56_000, 58_000, 60_000]));
    }
}
