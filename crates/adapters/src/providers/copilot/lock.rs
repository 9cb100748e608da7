//! The file `inuse.<pid>.lock`, by which a process claims a session. It stays when that process is killed.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::AGENT;
use crate::agent::Agent;
use crate::ids::Pid;
use crate::owner::Sighting;
use crate::process::{Claim, Presence, Process};
use crate::source::{World, file_name, modified};

#[derive(Debug)]
pub(super) struct Lock {
    pub(super) path: PathBuf,
    pid: Pid,
    made_at: Timestamp,
    presence: Presence,
    /// How its holder was started, if it was seen running.
    pub(super) manner: Manner,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Manner {
    #[default]
    Terminal,
    Editor,
    Headless,
}

pub(super) fn pid_of_file(name: &str) -> Option<Pid> {
    name.strip_prefix("inuse.")?.strip_suffix(".lock")?.parse().ok().map(Pid)
}

impl Lock {
    /// The newest lock in a session's folder whose process runs, or else the newest.
    pub(super) fn find(folder: &Path, world: &World) -> std::io::Result<Option<Lock>> {
        let locks = fs::read_dir(folder)?.flatten().filter_map(|entry| Lock::read(entry.path(), world));
        Ok(locks.max_by_key(|lock| (lock.is_held(), lock.made_at)))
    }

    fn read(path: PathBuf, world: &World) -> Option<Lock> {
        let (pid, made_at) = (pid_of_file(file_name(&path))?, modified(&path)?);
        let claim = Claim { pid, made_at: Some(made_at), start_ticks: None, domain: None };
        let (presence, manner) = match world.processes.process(pid, &[]) {
            // The pid is that of a container, or has been given out again.
            Some(other) if !could_be_copilot(&other) => (Presence::Absent, None),
            process => (world.processes.check(&claim), process.map(|it| manner_of(&it, world))),
        };
        Some(Lock { path, pid, made_at, presence, manner: manner.unwrap_or_default() })
    }

    pub(super) fn check(&mut self, world: &World) {
        let claim = Claim { pid: self.pid, made_at: None, start_ticks: None, domain: None };
        if self.is_held() && world.processes.check(&claim) == Presence::Absent {
            self.presence = Presence::Absent;
        }
    }

    pub(super) fn is_held(&self) -> bool {
        self.presence != Presence::Absent
    }

    pub(super) fn sighting(&self) -> Sighting {
        Sighting::Marker { process: self.presence, since: self.made_at }
    }
}

/// Its own name is that of a thread, and editors run it from inside programs of theirs.
fn could_be_copilot(process: &Process) -> bool {
    let mut words = process.arguments.iter().chain([&process.program]);
    process.arguments.is_empty() || words.any(|word| word.to_lowercase().contains(AGENT.name()))
}

fn manner_of(process: &Process, world: &World) -> Manner {
    if process.has_argument(&["--acp"]) {
        Manner::Editor
    } else if process.option("-p").or(process.option("--prompt")).is_some()
        || world.processes.is_redirected(process.pid)
    {
        Manner::Headless
    } else {
        Manner::Terminal
    }
}
