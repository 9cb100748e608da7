//! What planning may know about the machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adapters::Pid;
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
    fn files_in(&self, folder: &Path) -> Vec<PathBuf>;
    fn read(&self, file: &Path) -> Option<String>;
    fn process(&self, pid: Pid) -> Option<Process>;
    /// The processes that [`Process::runs`] this program.
    fn running(&self, program: &str) -> Vec<Process>;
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

#[derive(Debug, Clone)]
pub struct Process {
    pub pid: Pid,
    pub parent: Option<Pid>,
    /// The leader of its Unix session. Each pane of a terminal starts one.
    pub leader: Option<Pid>,
    /// In lower case, without `.exe`.
    pub name: String,
    /// The path of its executable, or failing that its name.
    pub program: String,
    pub arguments: Vec<String>,
    pub cwd: Option<PathBuf>,
    /// Those of [`VARIABLES`] that it has.
    pub variables: BTreeMap<String, String>,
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
    pub fn ask_json<T: DeserializeOwned>(&self, question: &Call) -> Option<T> {
        serde_json::from_str(&self.ask(question)?).ok()
    }

    /// Whether a window that we open or raise would be in front of whoever called us.
    pub fn has_desktop(&self) -> bool {
        let is_set = |name| self.variable(name).is_some();
        !is_set("SSH_TTY") && (self.os() != Os::Linux || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
    }
}

impl Process {
    /// Whether it is `program`, be that a binary or a script that Node runs.
    pub fn runs(&self, program: &str) -> bool {
        let is_named = |word: &String| Path::new(word).file_stem().is_some_and(|stem| stem == program);
        let is_script = |word: &String| is_named(word) || word.contains(&format!("{program}-code"));
        self.name == program
            || self.arguments.first().is_some_and(is_named)
            || matches!(&*self.name, "node" | "bun") && self.arguments.get(1).is_some_and(is_script)
    }

    pub fn has_argument(&self, any_of: &[&str]) -> bool {
        self.arguments.iter().skip(1).any(|argument| any_of.contains(&argument.as_str()))
    }
}
