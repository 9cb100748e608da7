//! The file `inuse.<pid>.lock`, by which a process claims a session. It stays when that process is killed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;

use super::AGENT;
use crate::agent::Agent;
use crate::ids::Pid;
use crate::owner::Sighting;
use crate::process::{Claim, Presence, Process};
use crate::providers::manner::Manner;
use crate::source::{World, file_name};
use crate::unreadable::unless_absent;

#[derive(Debug)]
pub(super) struct Lock {
    pub(super) path: PathBuf,
    pid: Pid,
    made_at: Timestamp,
    presence: Presence,
    /// How its holder was started, if it was seen running.
    pub(super) manner: Option<Manner>,
}

pub(super) fn pid_of_file(name: &str) -> Option<Pid> {
    name.strip_prefix("inuse.")?.strip_suffix(".lock")?.parse().ok().map(Pid)
}

impl Lock {
    /// The newest lock in a session's folder whose process runs, or else the newest.
    pub(super) fn find(folder: &Path, world: &World) -> io::Result<Option<Lock>> {
        let mut locks = Vec::new();
        for entry in unless_absent(fs::read_dir(folder))?.into_iter().flatten() {
            let path = entry?.path();
            if let Some(pid) = pid_of_file(file_name(&path))
                && let Some(file) = unless_absent(path.metadata())?
            {
                let made_at = file.modified()?.try_into().map_err(io::Error::other)?;
                locks.push(Lock::new(path, pid, made_at, world));
            }
        }
        Ok(locks.into_iter().max_by_key(|lock| (lock.is_held(), lock.made_at)))
    }

    fn new(path: PathBuf, pid: Pid, made_at: Timestamp, world: &World) -> Lock {
        let claim = Claim { pid, made_at: Some(made_at), start_ticks: None, domain: None };
        let (presence, manner) = match world.processes.process(pid, &[]) {
            // The pid is that of a container, or has been given out again.
            Some(other) if !could_be_copilot(&other) => (Presence::Absent, None),
            process => (world.processes.check(&claim), process.map(|it| Manner::of(&it, world))),
        };
        Lock { path, pid, made_at, presence, manner }
    }

    pub(super) fn check(&mut self, world: &World) {
        if self.is_held() && world.has_ended(self.pid) {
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
