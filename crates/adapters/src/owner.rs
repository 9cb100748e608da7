//! Who runs a session, and what became of them.

use jiff::Timestamp;

use crate::ids::Pid;
use crate::process::Presence;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Owner {
    #[default]
    Unknown,
    /// Something has claimed the session. Without a pid, the claim cannot be checked from here.
    Present { pid: Option<Pid>, since: Timestamp },
    /// Without a time, it was gone before the monitor looked.
    Gone { at: Option<Timestamp>, was_killed: bool },
}

/// One look for the marker by which an agent claims a session: a registry entry, or a lock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sighting {
    Marker {
        process: Presence,
        since: Timestamp,
    },
    /// `is_expected` if this agent would have one while it runs.
    NoMarker {
        is_expected: bool,
    },
}

impl Owner {
    pub(crate) fn after(self, sighting: Sighting, now: Timestamp) -> Owner {
        let was_killed = match sighting {
            Sighting::Marker { process: Presence::Running(pid), since } => {
                return Owner::Present { pid: Some(pid), since };
            }
            Sighting::Marker { process: Presence::Unknown, since } => {
                return Owner::Present { pid: None, since };
            }
            // An agent that exits by itself takes its marker along, though an earlier one's may remain.
            Sighting::Marker { process: Presence::Absent, since } => {
                self.since().is_none_or(|own| own == since)
            }
            Sighting::NoMarker { .. } => false,
        };
        match self {
            Owner::Present { .. } => Owner::Gone { at: Some(now), was_killed },
            Owner::Unknown if sighting != (Sighting::NoMarker { is_expected: false }) => {
                Owner::Gone { at: None, was_killed }
            }
            _ => self,
        }
    }

    pub(crate) fn since(self) -> Option<Timestamp> {
        match self {
            Owner::Present { since, .. } => Some(since),
            _ => None,
        }
    }

    /// The process, if it is known to be running.
    pub fn pid(self) -> Option<Pid> {
        match self {
            Owner::Present { pid, .. } => pid,
            _ => None,
        }
    }
}
