//! A watcher whose looks at the disk are made on a worker.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use watcher::{Area, Changes, Inbox, Interest, Now, Steady, Timing, Watcher};

use crate::pipeline::actor::PART;
use crate::pipeline::part::Part;
use crate::pipeline::problems::{Problems, Topic};
use crate::pipeline::rim::Rim;
use crate::pipeline::worker::Worker;

#[derive(Clone)]
pub struct Plan {
    pub areas: Vec<Area>,
    pub horizon: Duration,
    pub timing: Timing,
    /// Where file events come from. None for a single look, which needs none.
    pub events: Option<Arc<dyn Rim>>,
    pub worker: Worker,
    pub problems: Problems,
}

pub(super) struct Lookout {
    watcher: Arc<Mutex<Watcher>>,
    pub(super) worker: Worker,
    problems: Problems,
}

impl Lookout {
    pub(super) fn new(plan: Plan, wake: impl Fn() + Send + Sync + 'static) -> Lookout {
        let Plan { areas, horizon, timing, events, worker, problems } = plan;
        let inbox = Inbox::new(wake);
        let watches = events.map(|rim| rim.watches(&areas, inbox.clone()));
        let watcher = Watcher::new(areas, horizon, timing, inbox, watches);
        Lookout { watcher: Arc::new(Mutex::new(watcher)), worker, problems }
    }

    /// Runs the scan that is due, if any. `also` follows it on the worker, which spares a second trip there.
    pub(super) async fn scan<T: Default + Send + 'static>(
        &self,
        now: Now,
        also: impl FnOnce(&Changes) -> T + Send + 'static,
    ) -> Option<(Changes, T)> {
        let mut watcher = self.watcher.clone().lock_owned().await;
        let scan = watcher.take_due(now)?;
        let (changes, more) = if watcher.needs_disk(&scan) {
            let job = move || watcher.run(scan, now).map(|changes| (also(&changes), changes));
            self.worker.run(job).await.map(|(more, changes)| (changes, more))?
        } else {
            (watcher.run(scan, now)?, T::default())
        };
        if changes.is_complete {
            tracing::info!("a full scan found {} warm files", changes.paths.len());
        }
        let trouble = (!changes.troubles.is_empty()).then(|| changes.troubles.join(" "));
        self.problems.set(Topic::Watching(PART.with(Part::clone)), trouble);
        Some((changes, more))
    }

    /// Returns when to scan next, unless it is woken first.
    pub(super) async fn rest(&self, now: Now) -> Steady {
        self.watcher.lock().await.rest(now)
    }

    pub(super) async fn look_now(&self, now: Now) -> Changes {
        let mut watcher = self.watcher.clone().lock_owned().await;
        self.worker.run(move || watcher.look_now(now)).await
    }

    pub(super) async fn follow(&self, interest: Interest) {
        let mut watcher = self.watcher.clone().lock_owned().await;
        self.worker.run(move || watcher.follow(interest)).await;
    }

    pub(super) async fn start_over(&self) {
        self.watcher.lock().await.start_over();
    }
}
