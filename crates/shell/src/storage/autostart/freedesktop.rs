//! An XDG autostart entry where there is a desktop, and a systemd user service where there is none.
//! `auto-launch` would write them to `~/.config` whatever `XDG_CONFIG_HOME` says.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Result, bail};
use etcetera::BaseStrategy;

use crate::storage::files;
use crate::system::login::Login;

const ENTRY: &str = "autostart/yourturn.desktop";
const SERVICE: &str = "systemd/user/yourturn.service";
/// The link that `systemctl --user enable` would make.
const SERVICE_ENABLED: &str = "systemd/user/default.target.wants/yourturn.service";

const SERVICE_CAVEAT: &str = "There is no desktop here, so it is a systemd user service. To keep it running after your \
    last logout, run `loginctl enable-linger`.";
const NO_WAY: &str = "there is no desktop here, and no systemd for this user. Put `yourturn start` in your shell's \
    profile, or `run-shell 'yourturn tmux'` in your tmux.conf";

pub fn is_on() -> Result<bool> {
    let entry = files::read(&in_config(ENTRY)?)?;
    Ok(entry.is_some_and(|entry| is_enabled(&String::from_utf8_lossy(&entry)))
        || in_config(SERVICE_ENABLED)?.exists())
}

pub fn add(program: &str) -> Result<Option<&'static str>> {
    let login = Login::here();
    // A user's systemd listens in this folder.
    let has_systemd =
        login.get("XDG_RUNTIME_DIR").is_some_and(|folder| Path::new(folder).join("systemd").is_dir());
    if cfg!(feature = "desktop") && login.has_display() {
        let exec = exec(program);
        let entry = format!("[Desktop Entry]\nType=Application\nName=yourturn\nIcon=yourturn\nExec={exec}\n");
        files::write_atomically(&in_config(ENTRY)?, entry.as_bytes())?;
        Ok(None)
    } else if has_systemd {
        files::write_atomically(&in_config(SERVICE)?, service(program).as_bytes())?;
        let link = in_config(SERVICE_ENABLED)?;
        link.parent().map_or(Ok(()), files::create_private)?;
        fs::remove_file(&link).ok();
        std::os::unix::fs::symlink(in_config(SERVICE)?, link)?;
        Ok(Some(SERVICE_CAVEAT))
    } else {
        bail!(NO_WAY)
    }
}

pub fn remove() -> Result<()> {
    for file in [ENTRY, SERVICE_ENABLED, SERVICE] {
        match fs::remove_file(in_config(file)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            removed => removed?,
        }
    }
    Ok(())
}

fn in_config(file: &str) -> Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()?.config_dir().join(file))
}

/// A desktop's own settings turn an entry off by adding a line to it.
fn is_enabled(entry: &str) -> bool {
    !entry.lines().any(|line| matches!(line.trim(), "Hidden=true" | "X-GNOME-Autostart-enabled=false"))
}

/// Quoted as an argument and then escaped as a string, as the Desktop Entry Specification asks.
fn exec(program: &str) -> String {
    let argument =
        ['\\', '"', '`', '$'].iter().fold(program.to_owned(), |text, &c| text.replace(c, &format!("\\{c}")));
    format!("\"{}\"", argument.replace('\\', r"\\").replace('\n', r"\n").replace('%', "%%"))
}

/// Only the monitor is ended with the service, and not a terminal that it has opened for the user.
fn service(program: &str) -> String {
    let program = program.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('%', "%%");
    format!(
        "[Unit]\nDescription=yourturn\n\n[Service]\nExecStart=\"{program}\"\nKillMode=process\n\n[Install]\nWantedBy=default.target\n"
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_path_stays_one_argument() {
        assert_eq!(super::exec("/opt/my apps/yourturn"), r#""/opt/my apps/yourturn""#);
        assert_eq!(super::exec(r#"/$a/"b"/c\d/5%"#), r#""/\\$a/\\"b\\"/c\\\\d/5%%""#);
        assert!(super::service("/my apps/5%\n").contains("\nExecStart=\"/my apps/5%%\\n\"\n"));
    }

    #[test]
    fn an_entry_that_the_desktop_turned_off_is_off() {
        assert!(super::is_enabled("[Desktop Entry]\nHidden=false\n"));
        assert!(!super::is_enabled("[Desktop Entry]\nHidden=true\n"));
        assert!(!super::is_enabled("[Desktop Entry]\nX-GNOME-Autostart-enabled=false\n"));
    }
}
