//! Systems with no calls of their own here, such as the BSDs.

use std::path::Path;

use jiff::Timestamp;

use super::Table;
use super::life::Life;
use crate::ids::Pid;

pub(super) fn life(pid: Pid) -> Life {
    let Some(table) = Table::whole() else { return Life::Unknown };
    let Some(entry) = table.running(pid) else { return Life::Ended };
    // The start is cut to the second. Erring young keeps a new command from passing for an earlier one.
    Timestamp::from_second(entry.start_time().cast_signed() + 1).map_or(Life::Unknown, Life::Since)
}

pub(super) fn hidden_parent(_: Pid) -> Option<Pid> {
    None
}

pub(super) fn holders(_: &Path, _agents: impl FnOnce() -> Vec<Pid>) -> Option<Vec<Pid>> {
    None
}
