//! The two kinds of time that every stage is handed.

use std::ops::Add;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

/// The present. Files are stamped in wall time, but every wait is measured in steady time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Now {
    pub wall: Timestamp,
    pub steady: Steady,
}

/// Time awake since the monitor started. Neither sleep nor setting the clock moves it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Steady(SignedDuration);

/// The wall time between two stamps. Zero if they are the other way round.
pub fn elapsed(earlier: Timestamp, later: Timestamp) -> Duration {
    later.duration_since(earlier).try_into().unwrap_or_default()
}

impl Now {
    /// Where a stamp from a file falls in steady time. A stamp in the future counts as now.
    pub fn place(self, stamp: Timestamp) -> Steady {
        let age = self.wall.duration_since(stamp).max(SignedDuration::ZERO);
        Steady(self.steady.0.saturating_sub(age))
    }

    /// Whether the machine slept, or its clock was set, since `earlier`.
    pub fn jumped_since(self, earlier: Now) -> bool {
        let drift = self.wall.duration_since(earlier.wall) - (self.steady.0 - earlier.steady.0);
        drift.abs() > SignedDuration::from_secs(5)
    }
}

impl Steady {
    pub const START: Steady = Steady(SignedDuration::ZERO);

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Steady) -> Duration {
        self.0.saturating_sub(earlier.0).try_into().unwrap_or_default()
    }
}

impl Add<Duration> for Steady {
    type Output = Steady;

    fn add(self, wait: Duration) -> Steady {
        Steady(self.0.saturating_add(wait.try_into().unwrap_or(SignedDuration::MAX)))
    }
}
