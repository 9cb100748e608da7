//! What the system can tell about the agents' processes. Whatever it cannot tell is unknown, never "no".

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

#[cfg(target_os = "linux")]
pub use self::linux::System;
#[cfg(not(target_os = "linux"))]
pub use self::portable::System;
use crate::ids::Pid;

/// How many helpers and sandbox wrappers may stand between an agent and its command.
const COMMAND_DEPTH: usize = 4;

/// Each call asks the system afresh, so callers ask only when a decision needs the answer.
pub trait Processes: Send + Sync {
    /// Whether the very process that wrote `claim` still runs, and not another with its pid.
    fn check(&self, claim: &Claim) -> Presence;

    /// How long the process has been running.
    fn age(&self, pid: Pid) -> Option<Duration>;

    /// Who holds each of `locks`, which belong to `program`. No lock is taken to find that out.
    fn lock_holders(&self, locks: &[PathBuf], program: &str) -> Vec<Presence>;

    /// Who has `file` open for writing, among the processes whose name starts with `program`.
    fn writer(&self, file: &Path, program: &str) -> Presence;

    /// The age of each command that runs under `parent` with `variable` set to `value`. A command's own
    /// children are not listed. None if that cannot be told.
    fn commands(&self, parent: Pid, variable: &str, value: &str) -> Option<Vec<Duration>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Running(Pid),
    Absent,
    Unknown,
}

/// How a process described itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub pid: Pid,
    /// Shortly after the process started. A process that started later is another one.
    pub made_at: Option<Timestamp>,
    /// On Linux, field 22 of `/proc/<pid>/stat`.
    pub start_ticks: Option<u64>,
    /// Where the pid means something, as in `linux:<machine id>:pid:[<namespace>]`.
    pub domain: Option<String>,
}

impl Claim {
    /// Whether a process that started at `started` is too young to have made this claim.
    fn predates(&self, started: Timestamp) -> bool {
        self.made_at.is_some_and(|made_at| started.duration_since(made_at).as_secs() > 5)
    }
}
