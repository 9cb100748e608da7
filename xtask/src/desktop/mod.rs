//! A private, throw-away Linux desktop: an X display, a session bus, a window manager, a panel with a
//! tray and a notification daemon. Several can run at once.

mod gnome;
mod icon;
mod screen;
mod sight;

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;
use yourturn::storage::files;

pub use self::gnome::Gnome;
pub use self::icon::Icon;
pub use self::screen::{Screen, USUAL_SIZE};
pub use self::sight::{DISMISS, LIST, OPEN, OTHERS, PANEL, SNOOZE, aim};
use crate::process::{Process, output, wait_until};

/// The middle of the first icon in the tray.
pub const TRAY_ICON: (i32, i32) = (18, 16);

pub struct Desktop {
    daemons: Vec<Process>,
    screen: Screen,
    folder: TempDir,
}

impl Desktop {
    /// A whole desktop.
    pub fn start() -> Result<Desktop> {
        let mut desktop = Desktop::bare()?;
        desktop.daemons.push(desktop.start_notifications()?);
        desktop.daemons.push(desktop.start_tray()?);
        Ok(desktop)
    }

    /// A desktop with no tray and no notification daemon.
    pub fn bare() -> Result<Desktop> {
        Desktop::bare_of_size(USUAL_SIZE)
    }

    pub fn bare_of_size(size: &str) -> Result<Desktop> {
        let mut desktop = Desktop::without_window_manager(size)?;
        desktop.daemons.push(desktop.spawn(&["openbox", "--sm-disable"])?);
        wait_until("Openbox starts", || {
            Ok(desktop.run(&["xprop", "-root", "_NET_SUPPORTING_WM_CHECK"])?.contains("window id"))
        })?;
        Ok(desktop)
    }

    fn without_window_manager(size: &str) -> Result<Desktop> {
        let folder = tempfile::Builder::new().prefix("desktop.").tempdir()?;
        let mut desktop = Desktop { daemons: Vec::new(), screen: Screen::start(size)?, folder };
        desktop.write_settings()?;

        let settings = format!("--config-file={}", desktop.path("bus.conf").display());
        desktop.daemons.push(desktop.serve("org.freedesktop.DBus", &["dbus-daemon", "--nofork", &settings])?);
        Ok(desktop)
    }

    pub fn start_tray(&self) -> Result<Process> {
        let panel = ["xfce4-panel", "--disable-wm-check", "--sm-client-disable"];
        self.serve("org.kde.StatusNotifierWatcher", &panel)
    }

    pub fn start_notifications(&self) -> Result<Process> {
        self.serve("org.freedesktop.Notifications", &["dunst"])
    }

    /// The bus on which a screen reader hears the windows.
    pub fn start_accessibility(&self) -> Result<Process> {
        let launcher =
            ["/usr/libexec/at-spi-bus-launcher", "--launch-immediately", "--a11y=1", "--screen-reader=1"];
        self.serve("org.a11y.Bus", &launcher)
    }

    /// The empty home that every program here is given.
    pub fn home(&self) -> PathBuf {
        self.path("home")
    }

    /// A command that sees this desktop and nothing of the caller's.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables()).stdin(Stdio::null());
        command
    }

    pub fn variables(&self) -> BTreeMap<OsString, OsString> {
        let bus = OsString::from(format!("unix:path={}", self.path("run/bus").display()));
        let variables = [
            ("PATH", env::var_os("PATH").unwrap_or_default()),
            ("HOME", self.home().into()),
            ("XDG_RUNTIME_DIR", self.path("run").into()),
            ("DISPLAY", self.screen.display.clone().into()),
            ("DBUS_SESSION_BUS_ADDRESS", bus.clone()),
            ("DBUS_SYSTEM_BUS_ADDRESS", bus),
            ("GIO_USE_VFS", "local".into()),
            ("GSETTINGS_BACKEND", "memory".into()),
            ("LANG", "C.UTF-8".into()),
            ("NO_AT_BRIDGE", "1".into()),
        ];
        variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    /// Runs a program to its end and returns what it printed.
    pub fn run(&self, words: &[&str]) -> Result<String> {
        output(self.command(words[0]).args(&words[1..]))
    }

    /// Starts a program whose output is of no interest.
    pub fn spawn(&self, words: &[&str]) -> Result<Process> {
        Process::spawn(self.command(words[0]).args(&words[1..]).stdout(Stdio::null()).stderr(Stdio::null()))
    }

    /// Calls a method on the session bus. Arguments are written as for `dbus-send`.
    pub fn call(&self, service: &str, path: &str, method: &str, arguments: &[&str]) -> Result<String> {
        let service = format!("--dest={service}");
        self.run(&[&["dbus-send", "--print-reply", &service, path, method], arguments].concat())
    }

    /// Button 1 is the left one and 3 the right.
    pub fn click(&self, (x, y): (i32, i32), button: u8) -> Result<()> {
        let [x, y, button] = [x, y, button.into()].map(|number| number.to_string());
        self.run(&["xdotool", "mousemove", &x, &y, "sleep", "0.1", "click", &button]).map(drop)
    }

    /// The id of the window that has the keyboard.
    pub fn focus(&self) -> Result<String> {
        self.run(&["xdotool", "getwindowfocus"])
    }

    /// Starts a program and waits until it owns `name` on the bus.
    fn serve(&self, name: &str, words: &[&str]) -> Result<Process> {
        let process = self.spawn(words)?;
        let name = format!("string:{name}");
        let owner = || self.call("org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetNameOwner", &[&name]);
        wait_until(&format!("{} starts", words[0]), || Ok(owner().is_ok()))?;
        Ok(process)
    }

    fn write_settings(&self) -> Result<()> {
        files::create_private(&self.path("run"))?;
        let bus = include_str!("bus.conf").replace("{folder}", &self.folder.path().to_string_lossy());
        // The only service that the bus can start, so that one left out stays out.
        let xfconf = fs::read_to_string("/usr/share/dbus-1/services/org.xfce.Xfconf.service")
            .context("a test desktop needs the packages that .ci/run lists")?;
        let panel = "home/.config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml";
        for (file, text) in [
            ("bus.conf", bus.as_str()),
            ("services/org.xfce.Xfconf.service", &xfconf),
            (panel, include_str!("xfce4-panel.xml")),
            ("home/.config/dunst/dunstrc", include_str!("dunstrc")),
        ] {
            files::write_atomically(&self.path(file), text.as_bytes())?;
        }
        Ok(())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.daemons.drain(..).rev().for_each(drop);
    }
}
