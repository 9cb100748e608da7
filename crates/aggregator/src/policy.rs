//! The aggregator's share of the settings.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

/// The `[ageing]` table: how long each state lasts when nothing happens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ageing {
    /// Silence after which a working session is stalled.
    #[serde(with = "humantime_serde")]
    pub stall: Duration,
    /// Silence after which a stalled session is idle, if its agent is not known to be running.
    #[serde(with = "humantime_serde")]
    pub stall_unattended: Duration,
    /// How long a finished or failed turn stands while its agent runs.
    #[serde(with = "humantime_serde")]
    pub handoff: Duration,
    /// How long any handoff stands if its agent is not known to be running.
    #[serde(with = "humantime_serde")]
    pub handoff_unattended: Duration,
    /// How long a handoff stands at least, if the monitor saw it arise and the user has not seen it.
    #[serde(with = "humantime_serde")]
    pub unseen: Duration,
    /// How long an idle session that is no longer open stays in the list.
    #[serde(with = "humantime_serde")]
    pub listed: Duration,
    /// Silence after which an answer ends the turn, where nothing else says that it did.
    #[serde(with = "humantime_serde")]
    pub quiet_end: Duration,
    /// How long background commands may keep an agent busy after its final answer, before it is finished.
    #[serde(with = "humantime_serde")]
    pub background: Duration,
    /// How far an agent's transcript may lag behind its own status.
    #[serde(with = "humantime_serde")]
    pub transcript_lag: Duration,
    /// How long a permitted command may take to start before it counts as waiting for approval.
    #[serde(with = "humantime_serde")]
    pub command_start: Duration,
    /// How long another machine's sessions stay after its link is lost.
    #[serde(with = "humantime_serde")]
    pub lost_link: Duration,
}

/// The `[sessions]` table: which sessions get a row.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Visibility {
    pub show_automation: bool,
    pub show_subagents: bool,
    /// Sessions in or below these folders are hidden.
    pub ignore: Vec<PathBuf>,
}

impl Default for Ageing {
    fn default() -> Self {
        Ageing {
            stall: Duration::from_mins(5),
            stall_unattended: Duration::from_mins(15),
            handoff: Duration::from_hours(4),
            handoff_unattended: Duration::from_mins(20),
            unseen: Duration::from_hours(24),
            listed: Duration::from_mins(30),
            quiet_end: Duration::from_secs(20),
            background: Duration::from_secs(30),
            transcript_lag: Duration::from_secs(1),
            command_start: Duration::from_millis(400),
            lost_link: Duration::from_mins(2),
        }
    }
}

impl Ageing {
    /// The durations for a handoff that the user has yet to see.
    pub(crate) fn while_unseen(&self) -> Ageing {
        Ageing {
            handoff: self.handoff.max(self.unseen),
            handoff_unattended: self.handoff_unattended.max(self.unseen),
            ..*self
        }
    }

    /// The age past which a file says nothing worth showing, unless its agent is running.
    pub fn horizon(&self) -> Duration {
        self.listed.max(self.handoff_unattended).max(self.stall_unattended)
    }
}
