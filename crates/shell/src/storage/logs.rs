//! A log for each actor, bounded in size. Nothing from a conversation may be written to one.
//!
//! Logging never waits: lines go to a thread that writes them, and are dropped if that falls far behind.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use tracing::{Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

use crate::storage::files;

/// Each log is this large at most, and so is the one before it.
const SIZE: u64 = 256 << 10;
const MOST_LINES_WAITING: usize = 4096;
const LAST_LINES_WITHIN: Duration = Duration::from_millis(500);

/// Dropping this waits a moment for the last lines to be written.
#[must_use]
pub struct Logging(Sender<Job>);

enum Job {
    Write { log: String, line: Vec<u8> },
    Confirm(Sender<()>),
}

/// `current_actor` names the actor whose code is running, if any is.
pub fn start(folder: PathBuf, current_actor: fn() -> Option<String>) -> Logging {
    let ((jobs, queue), waiting) = (mpsc::channel(), Arc::<AtomicUsize>::default());
    let logs = Logs { jobs: jobs.clone(), waiting: waiting.clone(), current_actor };
    thread::Builder::new().name("logs".into()).spawn(move || write_all(&folder, queue, &waiting)).ok();

    let format =
        tracing_subscriber::fmt::layer().with_target(false).log_internal_errors(false).with_writer(logs);
    // Libraries are left out, since they log what they are given.
    let ours = Targets::new().with_targets([("yourturn", Level::INFO), ("desktop", Level::INFO)]);
    tracing_subscriber::registry().with(ours).with(format).try_init().ok();
    std::panic::set_hook(Box::new(|panic| {
        // Only the place, since the message can quote a transcript.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        tracing::error!("panic at {place}");
    }));
    Logging(jobs)
}

/// The files of one log, oldest first.
pub fn files(folder: &Path, name: &str) -> [PathBuf; 2] {
    let file = folder.join(format!("{name}.log"));
    [files::older(&file), file]
}

/// Each line opens its file anew, so a log that was deleted or moved simply starts again.
fn write_all(folder: &Path, queue: Receiver<Job>, waiting: &AtomicUsize) {
    for job in queue {
        match job {
            Job::Write { log, line } => {
                let [_, file] = files(folder, &log.replace(|c: char| !c.is_alphanumeric(), "-"));
                files::append(&file, &line, SIZE).ok();
                waiting.fetch_sub(1, Relaxed);
            }
            Job::Confirm(done) => drop(done.send(())),
        }
    }
}

impl Drop for Logging {
    fn drop(&mut self) {
        let (done, written) = mpsc::channel();
        self.0.send(Job::Confirm(done)).ok();
        written.recv_timeout(LAST_LINES_WITHIN).ok();
    }
}

struct Logs {
    jobs: Sender<Job>,
    waiting: Arc<AtomicUsize>,
    current_actor: fn() -> Option<String>,
}

struct Log<'a> {
    logs: &'a Logs,
    name: String,
}

impl<'a> MakeWriter<'a> for Logs {
    type Writer = Log<'a>;

    fn make_writer(&'a self) -> Log<'a> {
        Log { logs: self, name: (self.current_actor)().unwrap_or_else(|| "monitor".to_owned()) }
    }

    fn make_writer_for(&'a self, event: &Metadata) -> Log<'a> {
        if event.target().contains("desktop") {
            Log { logs: self, name: "desktop".to_owned() }
        } else {
            self.make_writer()
        }
    }
}

impl Write for Log<'_> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.logs.waiting.load(Relaxed) < MOST_LINES_WAITING {
            self.logs.waiting.fetch_add(1, Relaxed);
            self.logs.jobs.send(Job::Write { log: self.name.clone(), line: line.to_vec() }).ok();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
