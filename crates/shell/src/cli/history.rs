use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use notifier::Entry;

use super::format;
use super::output::{self, emit, say};
use crate::storage::folders::Folders;
use crate::storage::history::History;
use crate::storage::settings::Settings;

pub(super) fn run(folders: &Folders, since: Option<Duration>, json: bool) -> Result<()> {
    let (mut log, now) = (Vec::new(), Timestamp::now());
    History::in_folder(&folders.state()).read(|entry| log.push(entry)).context("cannot read the history")?;
    let entries = Entry::latest(log, since.unwrap_or_else(|| Settings::load(folders).alerts.history), now);
    if json {
        return entries.iter().try_for_each(|entry| Ok(emit(serde_json::to_string(entry)?)?));
    }
    if entries.is_empty() {
        return Ok(say("No handoffs in that time. They are recorded while the monitor runs.")?);
    }
    Ok(say(format::history(&entries, now, output::width()))?)
}
