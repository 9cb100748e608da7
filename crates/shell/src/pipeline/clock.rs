use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use watcher::Steady;

/// The watchers wake at least twice as often, so a longer silence was sleep. Windows counts sleep
/// in its monotonic time, and every system counts a stopped process's.
const LONGEST_SILENCE: Duration = Duration::from_mins(1);

/// Counts the time that the monitor has been awake.
pub(super) struct Clock(Mutex<(Instant, Steady)>);

impl Clock {
    pub(super) fn start() -> Clock {
        Clock(Mutex::new((Instant::now(), Steady::START)))
    }

    pub(super) fn steady(&self) -> Steady {
        let (read, steady) = &mut *self.0.lock();
        let elapsed = read.elapsed();
        (*read, *steady) = (*read + elapsed, *steady + elapsed.min(LONGEST_SILENCE));
        *steady
    }
}
