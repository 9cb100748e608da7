//! The one process table. Whatever the system cannot tell is unknown, never "no".

#[cfg(target_os = "linux")]
mod connections;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

#[cfg(target_os = "linux")]
pub use self::linux::System;
#[cfg(not(target_os = "linux"))]
pub use self::portable::System;
use crate::ids::Pid;

/// How many helpers and sandbox wrappers may stand between an agent and its command.
const COMMAND_DEPTH: usize = 4;

/// Each call asks the system afresh, so callers ask only when a decision needs the answer.
pub trait Processes: Send + Sync {
    /// Whether the very process that wrote `claim` still runs, and not another with its pid.
    fn check(&self, claim: &Claim) -> Presence;

    /// A running process. Of its environment, which can hold secrets, only `variables` are kept.
    fn process(&self, pid: Pid, variables: &[&str]) -> Option<Process>;

    /// The processes whose [name](Process::name) is wanted, in order. None if they cannot be listed.
    fn named(&self, is_wanted: &dyn Fn(&str) -> bool) -> Option<Vec<Pid>>;

    /// None if the parent is gone, or its children cannot be listed.
    fn children(&self, parent: Pid) -> Option<Vec<Pid>>;

    /// Who holds each of `locks`, which belong to `program`. No lock is taken to find that out.
    fn lock_holders(&self, locks: &[PathBuf], program: &str) -> Vec<Presence>;

    /// Who has `file` open for writing, among the processes whose name starts with `program`.
    fn writer(&self, file: &Path, program: &str) -> Presence;

    /// Whether it is known to be stopped, as by Ctrl+Z.
    fn is_suspended(&self, _pid: Pid) -> bool {
        false
    }

    /// How long ago any of its network connections last received data. None if that cannot be told.
    fn quiet_for(&self, _pid: Pid) -> Option<Duration> {
        None
    }

    /// Whether its input or its output is known to be no terminal, so that nobody types into it.
    fn is_redirected(&self, _pid: Pid) -> bool {
        false
    }

    /// How many bytes it has written so far, to its terminal or elsewhere. None if that cannot be told.
    fn bytes_written(&self, _pid: Pid) -> Option<u64> {
        None
    }

    /// The processes that [run](Process::runs) `program`. None if they cannot be listed.
    fn running(&self, program: &str, variables: &[&str]) -> Option<Vec<Process>> {
        // Some installers name an executable after its version.
        let could_be = |name: &str| {
            name.starts_with(program) || name.starts_with(char::is_numeric) || is_script_runner(name)
        };
        let candidates = self.named(&could_be)?.into_iter().filter_map(|pid| self.process(pid, variables));
        Some(candidates.filter(|process| process.runs(program)).collect())
    }

    /// The commands that run under `parent` with `variable` set to `value`. A command's own children are
    /// not listed. None if that cannot be told.
    fn commands(&self, parent: Pid, variable: &str, value: &str) -> Option<Vec<Process>> {
        let (mut commands, mut level) = (Vec::new(), self.children(parent)?);
        for _ in 0..COMMAND_DEPTH {
            for child in
                std::mem::take(&mut level).into_iter().filter_map(|pid| self.process(pid, &[variable]))
            {
                // One that hides its environment, as under sudo, may be the command, and a doubt must not
                // raise an alert.
                if child.variables.is_none() || child.variable(variable) == Some(value) {
                    commands.push(child);
                } else {
                    level.extend(self.children(child.pid).unwrap_or_default());
                }
            }
        }
        Some(commands)
    }
}

/// A process as it was at one moment.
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
    /// It has been running for at least this long.
    pub age: Duration,
    /// Those that were asked for and are not empty. None if it hides its environment.
    pub variables: Option<BTreeMap<String, String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Running(Pid),
    Absent,
    Unknown,
}

/// How a process described itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub pid: Pid,
    /// Shortly after the process started. A process that started later is another one.
    pub made_at: Option<Timestamp>,
    /// On Linux, field 22 of `/proc/<pid>/stat`.
    pub start_ticks: Option<u64>,
    /// Where the pid means something, as in `linux:<machine id>:pid:[<namespace>]`.
    pub domain: Option<String>,
}

impl Process {
    /// A process that has just started, of which nothing else is known.
    pub fn new(pid: Pid, program: &str) -> Process {
        Process {
            pid,
            parent: None,
            leader: None,
            name: plain_name(program.rsplit('/').next().unwrap_or(program)),
            program: program.to_owned(),
            arguments: Vec::new(),
            cwd: None,
            age: Duration::ZERO,
            variables: Some(BTreeMap::new()),
        }
    }

    /// Whether it is `program`, be that a binary or a script that Node runs.
    pub fn runs(&self, program: &str) -> bool {
        let is_named = |word: &String| Path::new(word).file_stem().is_some_and(|stem| stem == program);
        let packages = ["code", "cli", "coding-agent"].map(|kind| format!("{program}-{kind}"));
        let is_package = |folder: &str| packages.iter().any(|package| folder.starts_with(package));
        let is_script = |word: &String| is_named(word) || word.split(['/', '\\']).any(is_package);
        let script = self.arguments.iter().skip(1).find(|word| !word.starts_with('-'));
        self.name == program
            || self.arguments.first().is_some_and(is_named)
            || is_script_runner(&self.name) && script.is_some_and(is_script)
    }

    pub fn has_argument(&self, any_of: &[&str]) -> bool {
        self.arguments.iter().skip(1).any(|argument| any_of.contains(&argument.as_str()))
    }

    /// The value that follows `option`, after a space or an equals sign.
    pub fn option(&self, option: &str) -> Option<&str> {
        self.arguments.iter().enumerate().find_map(|(place, word)| match word.strip_prefix(option)? {
            "" => self.arguments.get(place + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        })
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.as_ref()?.get(name).map(String::as_str)
    }
}

impl Claim {
    /// Whether a process that started at `started` is too young to have made this claim.
    fn predates(&self, started: Timestamp) -> bool {
        self.made_at.is_some_and(|made_at| started.duration_since(made_at).as_secs() > 5)
    }
}

/// Newer versions of Node name the process after its main thread.
fn is_script_runner(name: &str) -> bool {
    matches!(name, "node" | "bun" | "mainthread" | "node-mainthread")
}

fn plain_name(name: &str) -> String {
    name.to_lowercase().trim_end_matches(".exe").to_owned()
}

/// Those of an environment's `NAME=value` entries that are `wanted` and not empty.
fn chosen<'a>(entries: impl Iterator<Item = &'a [u8]>, wanted: &[&str]) -> BTreeMap<String, String> {
    let settings = entries.filter_map(|entry| str::from_utf8(entry).ok()?.split_once('='));
    settings
        .filter(|(name, value)| wanted.contains(name) && !value.is_empty())
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}
