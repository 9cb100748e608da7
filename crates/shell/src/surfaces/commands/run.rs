//! Runs one command, within its time limit.

use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use std::{fmt, io};

use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, sleep, timeout};

use crate::pipeline::Event;
use crate::storage::settings::CommandLine;
use crate::system::children::Leashed;

const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub(super) enum Failure {
    CannotRun(io::Error),
    TimedOut,
    Status(ExitStatus),
}

/// What a command that has ended left running in the background, such as a sound.
pub(super) struct Leftovers {
    command: Leashed,
    time_left: Duration,
}

pub(super) async fn run(
    command: &CommandLine,
    event: &Event,
    limit: Duration,
) -> (Result<(), Failure>, Option<Leftovers>) {
    let started = Instant::now();
    match timeout(limit, run_to_its_end(command, event)).await {
        Err(_) => (Err(Failure::TimedOut), None),
        Ok(Err(error)) => (Err(Failure::CannotRun(error)), None),
        Ok(Ok((status, mut command))) => {
            let time_left = limit.saturating_sub(started.elapsed());
            let leftovers = command.has_offspring().then_some(Leftovers { command, time_left });
            (if status.success() { Ok(()) } else { Err(Failure::Status(status)) }, leftovers)
        }
    }
}

async fn run_to_its_end(command: &CommandLine, event: &Event) -> io::Result<(ExitStatus, Leashed)> {
    let json = serde_json::to_string(event)? + "\n";
    let mut child = loop {
        match Leashed::spawn(command.command().stdin(Stdio::piped())) {
            Err(error) if is_shortage(&error) => sleep(BETWEEN_LOOKS).await,
            started => break started?,
        }
    };
    if let Some(mut input) = child.stdin.take() {
        // It need not read its input.
        input.write_all(json.as_bytes()).await.ok();
    }
    Ok((child.wait().await?, child))
}

/// The system is out of descriptors, processes or memory, which passes.
fn is_shortage(error: &io::Error) -> bool {
    #[cfg(unix)]
    if let Some(rustix::io::Errno::MFILE | rustix::io::Errno::NFILE) = rustix::io::Errno::from_io_error(error)
    {
        return true;
    }
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::OutOfMemory)
}

impl Leftovers {
    pub(super) async fn end_at_the_limit(mut self) {
        let ended = async {
            while self.command.has_offspring() {
                sleep(BETWEEN_LOOKS).await;
            }
        };
        timeout(self.time_left, ended).await.ok();
    }
}

impl Failure {
    /// A status alone does not tell: a command may fail on purpose for the alerts that it passes over. A
    /// shell gives 126 and 127 for a program that it cannot run.
    pub(super) fn means_no_alert(&self) -> bool {
        match self {
            Failure::CannotRun(_) | Failure::TimedOut => true,
            Failure::Status(status) => matches!(status.code(), Some(126 | 127)),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::CannotRun(error) => write!(f, "cannot run the command: {error}"),
            Failure::TimedOut => write!(f, "ended at its time limit"),
            Failure::Status(status) => write!(f, "failed with {status}"),
        }
    }
}
