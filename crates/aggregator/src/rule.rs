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
    /// The user has one of the agent's own dialogs open.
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
    /// The turn completed.
    Completed,
    /// The turn ended in an error.
    Errored,
    /// The agent is back at its prompt although the turn never ended, so it was interrupted.
    Abandoned,
    /// Neither the session nor its subagents have written for a long time.
    Silent,
    /// Nothing has happened for so long that it is no longer shown.
    Expired,
    /// The session is fresh, was interrupted or resumed, or last ran a local command.
    #[default]
    #[serde(other)]
    NothingOwed,
}
