//! What planning may know about the machine.

use std::path::Path;

use adapters::Pid;
pub use adapters::process::Process;
use adapters::process::Processes;
use serde::de::DeserializeOwned;

use super::plan::Call;

/// Questions that change nothing. Each is asked only when a plan depends on it.
pub trait Facts {
    fn os(&self) -> Os;
    /// A variable of our own environment.
    fn variable(&self, name: &str) -> Option<String>;
    /// Whether we were started from a terminal, which a session could take over.
    fn has_terminal(&self) -> bool;
    fn is_installed(&self, program: &str) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    fn read(&self, file: &Path) -> Option<String>;
    fn processes(&self) -> &dyn Processes;
    /// What a program prints, if it succeeds in time.
    fn ask(&self, question: &Call) -> Option<String>;
    /// What a Unix socket answers to `question`, before `end`. A leading `@` marks an abstract socket.
    fn ask_socket(&self, address: &str, question: &str, end: &'static str) -> Option<String>;
    /// The windows that the system itself lists: those of an X11 display, or of Windows.
    fn native_windows(&self, display: Option<&str>) -> Vec<Window>;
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
    "DISPLAY",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "KITTY_LISTEN_ON",
    "SWAYSOCK",
    "TERM_PROGRAM",
    "TMUX",
    "WAYLAND_DISPLAY",
    "WEZTERM_PANE",
    "WEZTERM_UNIX_SOCKET",
    "WINDOWID",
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
        let is_set = |name| self.variable(name).is_some();
        !is_set("SSH_TTY") && (self.os() != Os::Linux || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
    }
}
