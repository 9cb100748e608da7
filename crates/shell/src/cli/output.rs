//! Standard output. A closed pipe is an error like any other, which `main` takes quietly.

use std::io::{self, Write};

use aggregator::{Session, Snapshot};
use jiff::Timestamp;

use crate::cli::format;

/// Prints text for a person, without its colours where they are not wanted.
pub(super) fn say(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(anstream::stdout().lock(), "{text}")
}

/// Prints a line for a program.
pub(super) fn emit(mut line: String) -> io::Result<()> {
    line.push('\n');
    io::stdout().write_all(line.as_bytes())
}

pub(super) fn recent_states(session: &Session) -> io::Result<()> {
    session.recent.iter().try_for_each(|step| say(format_args!("  {:.3}  {}", step.at, step.state)))
}

pub(super) fn table(snapshot: &Snapshot) -> String {
    let size = terminal_size::terminal_size_of(io::stdout());
    format::table(snapshot, Timestamp::now(), size.map(|(width, _)| width.0.into()))
}

/// Completes when the reader of a pipe has gone, so that a quiet stream need not wait for its next line.
pub(super) async fn closed() -> io::Error {
    #[cfg(unix)]
    {
        use tokio::io::Interest;
        // SAFETY: Standard output stays open, and the same, for the life of the process.
        let output =
            unsafe { tokio::io::unix::AsyncFd::register_with_interest(io::stdout(), Interest::ERROR) };
        if let Ok(output) = output
            && output.ready(Interest::ERROR).await.is_ok()
        {
            return io::ErrorKind::BrokenPipe.into();
        }
    }
    std::future::pending().await
}
