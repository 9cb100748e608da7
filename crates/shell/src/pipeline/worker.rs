//! Blocking work, done off the actors' thread. A file on a dead network mount can hang a thread for good,
//! so each provider has its own.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;

use super::actor::{PART, current_part};
use super::part::Part;
use super::problems::{Problems, Topic};
use super::rim::{Rim, Thread};

/// Work that takes longer is shown as a problem, and nothing else waits for it any more.
const TIME_LIMIT: Duration = Duration::from_millis(1500);

#[derive(Clone)]
pub struct Worker {
    thread: Arc<dyn Thread>,
    problems: Problems,
    /// What the user is told while it is over the limit.
    complaint: Arc<str>,
}

impl Worker {
    /// `owner` is whose files it reads, as the user would say it.
    pub fn new(owner: &str, rim: &dyn Rim, problems: Problems) -> Worker {
        let complaint = format!(
            "Reading {owner}'s files takes too long, so what is shown may be out of date. A disk or a \
             network folder may not be answering."
        );
        Worker { thread: rim.thread(owner), problems, complaint: complaint.into() }
    }

    /// Runs `job` to its end for the calling actor. A thread cannot be stopped, so past the time limit
    /// the actor goes on waiting, and nothing piles up behind the job.
    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> T {
        let part = PART.with(Part::clone);
        self.within_limit(Topic::Slow(part), self.offload(job), || ()).await
    }

    pub fn offload<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
        &self,
        job: F,
    ) -> impl Future<Output = T> + use<T, F> {
        offload(&*self.thread, job)
    }

    /// Waits for `work`. If that runs over the limit, calls `when_late` and complains until it is done.
    pub async fn within_limit<T>(
        &self,
        topic: Topic,
        work: impl Future<Output = T>,
        when_late: impl FnOnce(),
    ) -> T {
        let mut work = pin!(work);
        let result = match tokio::time::timeout(TIME_LIMIT, &mut work).await {
            Ok(result) => result,
            Err(_) => {
                self.problems.set(topic.clone(), Some(self.complaint.to_string()));
                when_late();
                work.await
            }
        };
        self.problems.set(topic, None);
        result
    }
}

/// Starts `job` on `thread`. A panic in it is raised again in whoever waits for it.
pub fn offload<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
    thread: &dyn Thread,
    job: F,
) -> impl Future<Output = T> + use<T, F> {
    let (part, (done, outcome)) = (current_part(), oneshot::channel());
    let job = AssertUnwindSafe(move || match part {
        Some(part) => PART.sync_scope(part, job),
        None => job(),
    });
    thread.run(Box::new(move || drop(done.send(catch_unwind(job)))));
    async { outcome.await.expect("a thread runs all its jobs").unwrap_or_else(|panic| resume_unwind(panic)) }
}
