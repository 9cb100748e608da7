//! All that the pipeline asks of the machine besides files. The simulator supplies its own.

use std::pin::Pin;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use adapters::process::{Processes, System};
use adapters::{Panes, Pid};
use aggregator::Session;
use jiff::Timestamp;
use notifier::Presence;
use tokio::sync::Semaphore;
use watcher::{Area, Inbox, SystemEvents, Watches};

use crate::open::Lookout;
use crate::terminals::LivePanes;

pub type Eventually<T> = Pin<Box<dyn Future<Output = T> + Send>>;

pub type Job = Box<dyn FnOnce() + Send>;

pub trait Rim: Send + Sync {
    fn wall_time(&self) -> Timestamp;

    /// A thread for blocking work, which ends once it is dropped and its jobs are done.
    fn thread(&self, name: &str) -> Arc<dyn Thread>;

    fn watches(&self, areas: &[Area], inbox: Inbox) -> Box<dyn Watches>;

    fn processes(&self) -> Arc<dyn Processes>;

    fn panes(&self) -> Arc<dyn Panes + Send + Sync>;

    /// Completes when the process ends. None if that can only be found by polling.
    fn exit_of(&self, pid: Pid) -> Option<Eventually<()>>;

    /// One answer for each session.
    fn presence(&self, sessions: Vec<Arc<Session>>) -> Eventually<Vec<Presence>>;

    /// Marks a place at which the simulator can crash the actor: before a handler, or in the middle of one.
    fn crash_point(&self) {}
}

pub trait Thread: Send + Sync {
    /// Runs `job` after those before it.
    fn run(&self, job: Job);
}

struct SystemThread {
    name: String,
    jobs: OnceLock<mpsc::Sender<Job>>,
}

#[derive(Default)]
pub struct ThisMachine {
    panes: Arc<LivePanes>,
    lookout: Arc<Lookout>,
}

/// Each look for the user takes a thread, so a flood of handoffs must queue.
static LOOKING: Semaphore = Semaphore::const_new(2);

impl Rim for ThisMachine {
    fn wall_time(&self) -> Timestamp {
        Timestamp::now()
    }

    fn thread(&self, name: &str) -> Arc<dyn Thread> {
        Arc::new(SystemThread { name: name.to_owned(), jobs: OnceLock::new() })
    }

    fn watches(&self, areas: &[Area], inbox: Inbox) -> Box<dyn Watches> {
        Box::new(SystemEvents::new(areas, inbox))
    }

    fn processes(&self) -> Arc<dyn Processes> {
        Arc::<System>::default()
    }

    fn panes(&self) -> Arc<dyn Panes + Send + Sync> {
        self.panes.clone()
    }

    fn exit_of(&self, pid: Pid) -> Option<Eventually<()>> {
        Some(Box::pin(crate::system::exit::of(pid)?))
    }

    fn presence(&self, sessions: Vec<Arc<Session>>) -> Eventually<Vec<Presence>> {
        let lookout = self.lookout.clone();
        Box::pin(async move {
            let turn = LOOKING.acquire().await;
            let look = move || {
                let _turn = turn;
                lookout.presence(&sessions)
            };
            tokio::task::spawn_blocking(look).await.unwrap_or_default()
        })
    }
}

impl Thread for SystemThread {
    fn run(&self, job: Job) {
        if self.jobs.get().is_none() {
            let (jobs, queue) = mpsc::channel::<Job>();
            let work = || queue.into_iter().for_each(|job| job());
            if thread::Builder::new().name(self.name.clone()).spawn(work).is_ok() {
                self.jobs.set(jobs).ok();
            }
        }
        match self.jobs.get() {
            Some(jobs) => drop(jobs.send(job)),
            // While the system has no thread to give, the work must still be done.
            None => job(),
        }
    }
}
