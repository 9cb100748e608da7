use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use watcher::{Now, Steady};

use super::rim::Rim;

/// The watchers wake at least twice as often, so a longer silence was sleep. Windows counts sleep
/// in its monotonic time, and every system counts a stopped process's.
const LONGEST_SILENCE: Duration = Duration::from_mins(1);

/// Tells the wall time, and how long the monitor has been awake.
#[derive(Clone)]
pub struct Clock {
    rim: Arc<dyn Rim>,
    last_read: Arc<Mutex<(Instant, Steady)>>,
}

impl Clock {
    pub fn start(rim: Arc<dyn Rim>) -> Clock {
        Clock { rim, last_read: Arc::new(Mutex::new((Instant::now(), Steady::START))) }
    }

    pub fn now(&self) -> Now {
        let (read, steady) = &mut *self.last_read.lock();
        let elapsed = read.elapsed();
        (*read, *steady) = (*read + elapsed, *steady + elapsed.min(LONGEST_SILENCE));
        Now { wall: self.rim.wall_time(), steady: *steady }
    }
}
