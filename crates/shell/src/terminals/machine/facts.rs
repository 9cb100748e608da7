//! What planning may know about the machine.

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Pid;
pub use adapters::process::Process;
use adapters::process::Processes;
use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::consent::Consent;
use super::step::Call;

/// Questions that change nothing. Each is asked only when a plan depends on it.
pub trait Facts {
    fn os(&self) -> Os;
    /// A variable of our own environment.
    fn variable(&self, name: &str) -> Option<String>;
    /// Whether we were started from a terminal, which a session could take over.
    fn has_terminal(&self) -> bool;
    fn now(&self) -> Timestamp;
    /// The device of the terminal that a process runs in.
    fn tty(&self, pid: Pid) -> Option<PathBuf>;
    /// How long ago a key was last typed in that terminal.
    fn unused_for(&self, tty: &Path) -> Option<Duration>;
    /// For the macOS app with this bundle id. If a user is waiting for us, they are asked for it.
    fn consent(&self, bundle: &str) -> Consent;
    fn own_program(&self) -> Option<String>;
    fn is_installed(&self, program: &str) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    /// None if that cannot be told.
    fn is_executable(&self, path: &Path) -> Option<bool>;
    fn read(&self, file: &Path) -> Option<String>;
    fn processes(&self) -> &dyn Processes;
    /// What a program prints, if it succeeds in time.
    fn ask(&self, question: &Call) -> Option<String>;
    /// What a Unix socket answers to `question`, before `end`. A leading `@` marks an abstract socket.
    fn ask_socket(&self, address: &str, question: &str, end: &'static str) -> Option<String>;
    /// The windows that the system itself lists: those of an X11 display, or of Windows.
    fn native_windows(&self, display: Option<&str>) -> Vec<Window>;
}

/// Who wants to know.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Origin {
    /// A command that the user ran, in whose terminal and environment we are.
    #[default]
    Command,
    /// A click on the desktop. On Wayland its token lets one other program come forward.
    Click { activation_token: Option<String> },
    /// The monitor itself, with nobody waiting at the screen.
    Monitor,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Os {
    /// And the BSDs.
    #[default]
    Linux,
    Mac,
    Windows,
}

/// All that is kept of another process's environment.
pub const VARIABLES: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "GNOME_TERMINAL_SCREEN",
    "GNOME_TERMINAL_SERVICE",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "KITTY_LISTEN_ON",
    "KONSOLE_DBUS_SERVICE",
    "KONSOLE_DBUS_SESSION",
    "KONSOLE_DBUS_WINDOW",
    "KONSOLE_VERSION",
    "LC_TERMINAL",
    "SSH_CONNECTION",
    "SSH_TTY",
    "SWAYSOCK",
    "TERM",
    "TERM_PROGRAM",
    "TMUX",
    "TMUX_PANE",
    "WAYLAND_DISPLAY",
    "WEZTERM_PANE",
    "WEZTERM_UNIX_SOCKET",
    "WINDOWID",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
    "ZELLIJ_PANE_ID",
    "ZELLIJ_SESSION_NAME",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    /// The number by which its window system knows it.
    pub id: u64,
    /// What `WINDOWID` would say of it.
    pub x11_id: Option<u64>,
    pub owner: Pid,
    pub title: String,
    pub focused: bool,
}

impl dyn Facts + '_ {
    pub fn process(&self, pid: Pid) -> Option<Process> {
        self.processes().process(pid, VARIABLES)
    }

    pub fn running(&self, program: &str) -> Vec<Process> {
        self.processes().running(program, VARIABLES).unwrap_or_default()
    }

    pub fn ask_json<T: DeserializeOwned>(&self, question: &Call) -> Option<T> {
        serde_json::from_str(&self.ask(question)?).ok()
    }

    /// Whether a window that we open or raise would be in front of whoever called us.
    pub fn has_desktop(&self) -> bool {
        self.os().has_desktop(|name| self.variable(name).is_some())
    }
}

impl Os {
    /// Whether a process with these variables is shown on this machine's own desktop.
    pub fn has_desktop(self, is_set: impl Fn(&str) -> bool) -> bool {
        let is_remote = is_set("SSH_TTY") || is_set("SSH_CONNECTION");
        !is_remote && (self != Os::Linux || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
    }
}
