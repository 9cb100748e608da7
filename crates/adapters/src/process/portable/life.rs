//! What a system's answer about one process means.

use jiff::Timestamp;

use crate::process::{Claim, Presence};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Life {
    Since(Timestamp),
    Ended,
    Unknown,
}

impl Life {
    /// Only the code for "no such process" is an end. A refusal, or a shortage of memory, is not.
    #[cfg(any(test, target_os = "macos", windows))]
    pub(super) fn after_error(error: &std::io::Error, no_such_process: i32) -> Life {
        if error.raw_os_error() == Some(no_such_process) { Life::Ended } else { Life::Unknown }
    }

    pub(super) fn of_claimant(self, claim: &Claim) -> Presence {
        match self {
            _ if is_from_linux(claim) => Presence::Unknown,
            Life::Since(started) if !claim.predates(started) => Presence::Running(claim.pid),
            Life::Since(_) | Life::Ended => Presence::Absent,
            Life::Unknown => Presence::Unknown,
        }
    }
}

/// Windows counts in tenths of a microsecond from the year 1601.
#[cfg(any(test, windows))]
pub(super) fn from_file_time(ticks: u64) -> Option<Timestamp> {
    const UNIX_EPOCH: i128 = 116_444_736_000_000_000;
    Timestamp::from_nanosecond((i128::from(ticks) - UNIX_EPOCH) * 100).ok()
}

/// As from a container or WSL, whose pids mean nothing here. Older agents name no domain, but only Linux
/// counts a start in ticks since boot: Windows counts from the year 1601.
fn is_from_linux(claim: &Claim) -> bool {
    const MORE_THAN_ANY_UPTIME: u64 = 100_000_000_000;
    match &claim.domain {
        Some(domain) => domain.starts_with("linux"),
        None => claim.start_ticks.is_some_and(|ticks| ticks < MORE_THAN_ANY_UPTIME),
    }
}
