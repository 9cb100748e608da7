//! Standard output. A closed pipe is an error like any other, which `main` takes quietly.

use std::env;
use std::io::{self, Write};

use aggregator::Session;
use jiff::Timestamp;

use crate::cli::format;
use crate::inbox::Inbox;

/// Prints text for a person, without its colours where they are not wanted.
pub(super) fn say(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(anstream::stdout().lock(), "{text}")
}

/// Says something beside the result.
pub(super) fn warn(text: impl std::fmt::Display) {
    writeln!(anstream::stderr().lock(), "{text}").ok();
}

/// Prints a line for a program.
pub(super) fn emit(mut line: String) -> io::Result<()> {
    line.push('\n');
    io::stdout().write_all(line.as_bytes())
}

pub(super) fn recent_states(session: &Session) -> io::Result<()> {
    session.recent.iter().try_for_each(|step| say(format_args!("  {:.3}  {}", step.at, step.state)))
}

pub(super) fn table(inbox: &Inbox) -> String {
    format::table(inbox, Timestamp::now(), width())
}

/// None unless the output is a terminal, or `COLUMNS` is set.
pub(super) fn width() -> Option<usize> {
    let size = terminal_size::terminal_size_of(io::stdout());
    size.map(|(width, _)| width.0.into())
        .or_else(|| env::var("COLUMNS").ok()?.parse().ok())
        .filter(|&width| width > 0)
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
