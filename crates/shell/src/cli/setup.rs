//! The commands that set the program up.

use std::env;

use anyhow::{Context, Result, ensure};

use super::arguments::Switch;
use super::output::say;
use crate::storage::autostart;
use crate::storage::folders::Folders;
use crate::storage::settings::{self, Settings};

pub(super) fn config(folders: &Folders, edit: bool) -> Result<()> {
    let file = settings::ensure_file(folders)?;
    if edit {
        let editor = ["VISUAL", "EDITOR"].into_iter().flat_map(env::var).find(|it| !it.is_empty());
        match editor.as_deref().and_then(shlex::split).unwrap_or_default().split_first() {
            Some((program, options)) => {
                let edited = std::process::Command::new(program).args(options).arg(&file).status();
                edited.with_context(|| format!("cannot start your editor, {program}"))?;
            }
            None => ensure!(::open::that(&file).is_ok(), "no app opens {}; set EDITOR", file.display()),
        }
    }
    say(file.display())?;
    let mistakes = Settings::load(folders).mistakes;
    ensure!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    Ok(())
}

pub(super) fn autostart(switch: Option<Switch>) -> Result<()> {
    let caveat = switch.map_or(Ok(None), |switch| autostart::set(switch == Switch::On))?;
    let starts = if autostart::is_on()? { "starts" } else { "does not start" };
    say(format_args!("yourturn {starts} at login."))?;
    Ok(caveat.map_or(Ok(()), say)?)
}
