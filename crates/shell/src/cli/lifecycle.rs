//! `start` and `quit`.

use anyhow::Result;

use super::output::say;
use crate::app::lifecycle::{self, Started};
use crate::storage::folders::Folders;

pub(super) async fn start(folders: &Folders) -> Result<()> {
    Ok(say(match lifecycle::start(folders).await? {
        Started::Now => "yourturn is running in the background. `yourturn quit` ends it.",
        Started::Already => "yourturn is already running.",
    })?)
}

pub(super) async fn quit(folders: &Folders) -> Result<()> {
    Ok(say(if lifecycle::quit(folders).await? { "yourturn has quit." } else { "yourturn is not running." })?)
}
