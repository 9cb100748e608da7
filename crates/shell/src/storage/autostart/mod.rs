//! Starting at login.

#[cfg_attr(any(target_os = "macos", windows), path = "native.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "freedesktop.rs")]
mod entry;

use std::env;

use anyhow::{Context, Result};

pub fn is_on() -> Result<bool> {
    entry::is_on().context("cannot tell whether yourturn starts at login")
}

/// Turning it on records where this program is now, so do that again after moving it. Returns what
/// else the user should know.
pub fn set(on: bool) -> Result<Option<&'static str>> {
    let changed = if on { entry::add(&this_program()?) } else { entry::remove().map(|()| None) };
    changed.context("cannot change whether yourturn starts at login")
}

fn this_program() -> Result<String> {
    let path = env::current_exe()?;
    // Only under its real path does macOS see that a program belongs to an app.
    let path = if cfg!(unix) { path.canonicalize().context("this program has been moved")? } else { path };
    Ok(path.to_str().context("this program's path is not valid Unicode")?.to_owned())
}
