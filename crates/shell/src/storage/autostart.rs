//! Starting at login.

use std::env;

use anyhow::{Context, Result};

pub fn is_on() -> Result<bool> {
    entry::is_on().context("cannot tell whether yourturn starts at login")
}

/// Turning it on records where this program is now, so do that again after moving it.
pub fn set(on: bool) -> Result<()> {
    let changed = if on { entry::add(&this_program()?) } else { entry::remove() };
    changed.context("cannot change whether yourturn starts at login")
}

fn this_program() -> Result<String> {
    let path = env::current_exe()?;
    // Only under its real path does macOS see that a program belongs to an app.
    let path = if cfg!(unix) { path.canonicalize().context("this program has been moved")? } else { path };
    Ok(path.to_str().context("this program's path is not valid Unicode")?.to_owned())
}

/// An XDG autostart entry. `auto-launch` would write it to `~/.config` whatever `XDG_CONFIG_HOME` says.
#[cfg(not(any(target_os = "macos", windows)))]
mod entry {
    use std::path::PathBuf;
    use std::{fs, io};

    use anyhow::Result;
    use etcetera::BaseStrategy;

    use crate::storage::files;

    pub fn is_on() -> Result<bool> {
        match fs::read_to_string(file()?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            entry => Ok(is_enabled(&entry?)),
        }
    }

    pub fn add(program: &str) -> Result<()> {
        let exec = exec(program);
        let entry = format!("[Desktop Entry]\nType=Application\nName=yourturn\nIcon=yourturn\nExec={exec}\n");
        files::write_atomically(&file()?, entry.as_bytes())
    }

    pub fn remove() -> Result<()> {
        match fs::remove_file(file()?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => Ok(removed?),
        }
    }

    fn file() -> Result<PathBuf> {
        Ok(etcetera::choose_base_strategy()?.config_dir().join("autostart/yourturn.desktop"))
    }

    /// A desktop's own settings turn an entry off by adding a line to it.
    fn is_enabled(entry: &str) -> bool {
        !entry.lines().any(|line| matches!(line.trim(), "Hidden=true" | "X-GNOME-Autostart-enabled=false"))
    }

    /// Quoted as an argument and then escaped as a string, as the Desktop Entry Specification asks.
    fn exec(program: &str) -> String {
        let argument = ['\\', '"', '`', '$']
            .iter()
            .fold(program.to_owned(), |text, &c| text.replace(c, &format!("\\{c}")));
        format!("\"{}\"", argument.replace('\\', r"\\").replace('\n', r"\n").replace('%', "%%"))
    }

    #[cfg(test)]
    mod tests {
        #[test]
        fn any_path_stays_one_argument() {
            assert_eq!(super::exec("/opt/my apps/yourturn"), r#""/opt/my apps/yourturn""#);
            assert_eq!(super::exec(r#"/$a/"b"/c\d/5%"#), r#""/\\$a/\\"b\\"/c\\\\d/5%%""#);
        }

        #[test]
        fn an_entry_that_the_desktop_turned_off_is_off() {
            assert!(super::is_enabled("[Desktop Entry]\nHidden=false\n"));
            assert!(!super::is_enabled("[Desktop Entry]\nHidden=true\n"));
            assert!(!super::is_enabled("[Desktop Entry]\nX-GNOME-Autostart-enabled=false\n"));
        }
    }
}

/// A launch agent, which macOS lists under Login Items, or a value in this user's `Run` key on Windows.
#[cfg(any(target_os = "macos", windows))]
mod entry {
    use anyhow::Result;
    use auto_launch::{AutoLaunch, AutoLaunchBuilder, MacOSLaunchMode, WindowsEnableMode};

    pub fn is_on() -> Result<bool> {
        Ok(entry("")?.is_enabled()?)
    }

    pub fn add(program: &str) -> Result<()> {
        Ok(entry(program)?.enable()?)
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
            .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
            .build()?)
    }
}
