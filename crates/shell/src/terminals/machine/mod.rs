//! The machine, as terminals need it: [`Facts`] to ask, [`Step`]s to take, and the real thing behind both.

mod answers;
mod child;
mod consent;
pub mod dbus;
mod facts;
mod kwin;
mod lineage;
#[cfg_attr(windows, path = "win32.rs")]
#[cfg_attr(not(windows), path = "x11.rs")]
mod native;
mod real;
mod socket;
mod step;
pub mod tty;

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

pub use self::consent::Consent;
pub use self::facts::{Facts, Origin, Os, Process, Window};
pub use self::lineage::Lineage;
#[cfg(windows)]
pub use self::native::console_window;
pub use self::real::{ThisMachine, perform};
pub use self::step::{Call, Step};

/// More than any list of panes or windows.
const MAX_OUTPUT: u64 = 4 << 20;

/// Gives up on blocking work that has no time limit of its own.
fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (done, result) = mpsc::sync_channel(1);
    thread::Builder::new().spawn(move || done.send(work()))?;
    result.recv_timeout(limit).ok().context("no answer in time")?
}
