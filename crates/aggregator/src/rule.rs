use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage};

/// The rule that decided a state. `yourturn why` prints its name and the sentence above it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumMessage)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    /// The agent has exited, so nothing is owed.
    Exited,
    /// The agent's process vanished in the middle of a turn.
    Died,
    /// The agent itself reports that it is waiting for the user.
    ReportsWaiting,
    /// The agent itself reports that it is busy.
    ReportsBusy,
    /// The agent has opened a dialog in the middle of a turn, and the turn waits for it.
    InDialog,
    /// A tool call needs the user, and has neither started nor returned.
    CallWaits,
    /// One of its subagents is waiting for the user.
    ChildWaits,
    /// A turn is open.
    TurnOpen,
    /// The model has answered, but the end of the turn is not confirmed yet.
    Closing,
    /// The turn ended with background agents at work, and their results will resume it.
    Delegated,
    /// The answer is final, and only background commands are left.
    Lingering,
    /// The user has been in the session since the turn ended.
    Visited,
    /// Nobody typed the turn that ended, and another will follow.
    Recurs,
    /// The turn completed.
    Completed,
    /// The turn ended in an error.
    Errored,
    /// The agent is back at its prompt although the turn never ended, so it was interrupted.
    Abandoned,
    /// It has been silent, but a call is within the time limit that it named.
    WithinLimit,
    /// It has been silent, but the command of an open call still runs.
    CommandRuns,
    /// It has been silent, but its connection still receives.
    Receives,
    /// The agent's process is stopped in the middle of a turn, as by Ctrl+Z.
    Suspended,
    /// For a long time nothing has shown that the session or one of its subagents is alive.
    Silent,
    /// Nothing has happened for so long that it is no longer shown.
    Expired,
    /// The session is fresh, was interrupted or resumed, or last ran a local command.
    #[default]
    #[serde(other)]
    NothingOwed,
}
