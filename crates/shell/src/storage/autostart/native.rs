//! A launch agent, which macOS lists under Login Items, or a value in this user's `Run` key on Windows.

use anyhow::Result;
use auto_launch::{AutoLaunch, AutoLaunchBuilder, MacOSLaunchMode, WindowsEnableMode};

pub fn is_on() -> Result<bool> {
    Ok(entry("")?.is_enabled()?)
}

pub fn add(program: &str) -> Result<Option<&'static str>> {
    entry(program)?.enable()?;
    Ok(None)
}

pub fn remove() -> Result<()> {
    Ok(entry("")?.disable()?)
}

/// The library finds an entry by its name, and uses the path only to write one. It quotes nothing: on
/// Windows the path becomes a command line, and on macOS it goes into XML, where it has to stay a real path.
fn entry(program: &str) -> Result<AutoLaunch> {
    anyhow::ensure!(cfg!(windows) || !program.contains(['&', '<']), "the path {program} has a & or a <");
    let path = if cfg!(windows) { format!("\"{program}\"") } else { program.to_owned() };
    Ok(AutoLaunchBuilder::new()
        .set_app_name("yourturn")
        .set_app_path(&path)
        .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
        .set_bundle_identifiers(&[crate::system::APP_ID])
        // launchd throttles a job that does not say what kind it is.
        .set_agent_extra_config("<key>ProcessType</key><string>Interactive</string>")
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()?)
}
