//! When to scan. No I/O happens here.

use std::time::Duration;

use serde::Deserialize;

use crate::time::{Now, Steady};

/// The `[watch]` table of the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timing {
    /// The gap between scans while files keep changing.
    #[serde(with = "humantime_serde")]
    pub throttle: Duration,
    /// How often to look for what events missed.
    #[serde(with = "humantime_serde")]
    pub recovery: Duration,
    /// How often to check live files and processes where the system reports nothing about them.
    #[serde(with = "humantime_serde")]
    pub poll: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Timing {
            throttle: Duration::from_millis(250),
            recovery: Duration::from_secs(6),
            poll: Duration::from_secs(1),
        }
    }
}

impl Timing {
    pub fn poll_gap(&self) -> Duration {
        self.poll.max(SHORTEST_TICK)
    }
}

/// After a quiet spell this many scans run at once, because one event in an agent is several writes.
const BURST: u32 = 5;
const SHORTEST_TICK: Duration = Duration::from_millis(50);
/// The clock takes a much longer silence than this for sleep.
const LONGEST_TICK: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scan {
    Full,
    Events,
    Poll,
    Recovery,
}

pub(crate) struct Schedule {
    timing: Timing,
    /// When the schedule was last consulted. None asks for a full scan.
    last: Option<Now>,
    /// When the latest scans for events will have been paid for, at one per throttle gap.
    paid_at: Steady,
    next_poll: Steady,
    next_recovery: Steady,
}

impl Schedule {
    pub(crate) fn new(timing: Timing) -> Schedule {
        let start = Steady::START;
        Schedule { timing, last: None, paid_at: start, next_poll: start, next_recovery: start }
    }

    pub(crate) fn start_over(&mut self) {
        self.last = None;
    }

    pub(crate) fn take_due(&mut self, now: Now, has_events: bool, is_polling: bool) -> Option<Scan> {
        let is_lost = self.last.replace(now).is_none_or(|last| now.jumped_since(last));
        let now = now.steady;
        if is_lost || now >= self.next_recovery {
            self.next_recovery = on_beat(
                now + Duration::from_nanos(1),
                self.timing.recovery.clamp(SHORTEST_TICK, LONGEST_TICK),
            );
            self.next_poll = now + self.timing.poll_gap();
            Some(if is_lost { Scan::Full } else { Scan::Recovery })
        } else if has_events && now >= self.next_events() {
            self.paid_at = self.paid_at.max(now) + self.timing.throttle;
            Some(Scan::Events)
        } else if is_polling && now >= self.next_poll {
            self.next_poll = now + self.timing.poll_gap();
            Some(Scan::Poll)
        } else {
            None
        }
    }

    pub(crate) fn deadline(&self, has_events: bool, is_polling: bool) -> Steady {
        let sooner = [
            self.last.is_none().then_some(Steady::START),
            has_events.then(|| self.next_events()),
            is_polling.then_some(self.next_poll),
        ];
        sooner.into_iter().flatten().fold(self.next_recovery, Steady::min)
    }

    /// Until when events must wait. None unless files keep changing.
    pub(crate) fn end_of_rest(&self, now: Steady) -> Option<Steady> {
        Some(self.next_events()).filter(|&end| end > now)
    }

    fn next_events(&self) -> Steady {
        let credit = self.timing.throttle.saturating_mul(BURST - 1);
        on_beat(Steady::START + self.paid_at.since(Steady::START + credit), self.timing.throttle)
    }
}

/// The first multiple of `gap` from `time` on. All watchers share these, so the processor wakes once for all.
fn on_beat(time: Steady, gap: Duration) -> Steady {
    let past_beat = time.since(Steady::START).as_nanos().checked_rem(gap.as_nanos()).unwrap_or(0);
    if past_beat == 0 { time } else { time + (gap - Duration::from_nanos_u128(past_beat)) }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    /// The scans, with their times in milliseconds, that follow from writes at the given times.
    fn scans(writes: &[u64], until: u64) -> Vec<(u64, Scan)> {
        let mut schedule =
            Schedule::new(Timing { throttle: Duration::from_millis(100), ..Timing::default() });
        let (mut scans, mut has_events) = (Vec::new(), false);
        for millis in 0..until {
            let elapsed = Duration::from_millis(millis);
            let now = Now { wall: Timestamp::UNIX_EPOCH + elapsed, steady: Steady::START + elapsed };
            has_events |= writes.contains(&millis);
            if now.steady >= schedule.deadline(has_events, false) {
                let scan = schedule.take_due(now, has_events, false).expect("a scan is due at the deadline");
                has_events &= scan != Scan::Events;
                scans.push((millis, scan));
            }
        }
        scans
    }

    #[test]
    fn a_burst_is_read_at_once_then_throttled_and_its_end_is_not_lost() {
        let writes: Vec<u64> = (1000..=1150).step_by(10).collect();
        let times: Vec<u64> = scans(&writes, 2000).iter().map(|&(millis, _)| millis).collect();
        assert_eq!(times, [0, 1000, 1010, 1020, 1030, 1040, 1100, 1200]);
    }

    #[test]
    fn without_events_only_the_recovery_runs() {
        assert_eq!(scans(&[], 13_000), [(0, Scan::Full), (6000, Scan::Recovery), (12_000, Scan::Recovery)]);
    }

    #[test]
    fn waking_from_sleep_forces_a_full_scan() {
        let mut schedule = Schedule::new(Timing::default());
        let asleep = Now { wall: Timestamp::UNIX_EPOCH, steady: Steady::START };
        schedule.take_due(asleep, false, false);
        let awake = Now { wall: asleep.wall + Duration::from_hours(8), ..asleep };
        assert_eq!(schedule.take_due(awake, false, false), Some(Scan::Full));
    }
}
