//! The second of a provider's two traits: changes go in, and a reading comes out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Area, Interest, Now, Steady, elapsed};

use crate::evidence::Reading;
use crate::ids::{Pid, SessionId};
use crate::panes::Panes;
use crate::process::{Claim, Presence, Processes};

/// Reads the sessions under one root, be they a file each or rows of one database.
pub trait Source: Send {
    /// The folders to watch.
    fn areas(&self) -> Vec<Area>;

    /// Checks that the processes it knows of still run.
    fn check_processes(&mut self, world: &World);

    /// Reads those of `changed` that are its own, and asks the system what they leave open.
    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World);

    /// Whether it would still report the same, given that no file has changed and no awaited process has ended.
    /// A true answer stands in for the update, and for the look if that `is_look_due`.
    fn is_as_it_was(&mut self, _is_look_due: bool, _world: &World) -> bool {
        false
    }

    /// Adds all that it knows to `reading`.
    fn report(&self, reading: &mut Reading, world: &World);

    /// Adds the files that it follows, which are then checked however old they are.
    fn add_interest(&self, interest: &mut Interest);

    /// Whether nothing that is written to `file` can hand its session over before another file says so.
    fn can_wait(&self, _file: &Path) -> bool {
        false
    }

    /// The processes whose end is news although they own no session, like the terminals of a daemon.
    fn awaited_exits(&self) -> Vec<Pid> {
        Vec::new()
    }

    /// When to update again although no file has changed.
    fn next_look(&self, _world: &World) -> Option<Duration> {
        None
    }
}

/// What a source has to go on, besides files.
pub struct World {
    pub(crate) now: Now,
    /// When this parser began to look.
    pub(crate) started: Steady,
    /// A session that nobody runs is forgotten this long after its last event.
    pub(crate) horizon: Duration,
    /// The silence after which a session is stalled. Without it, no signs of life are looked for.
    pub(crate) stall: Option<Duration>,
    /// The sessions, with their files, that are not to be forgotten yet however old they are.
    pub(crate) recalled: BTreeMap<SessionId, Option<PathBuf>>,
    pub(crate) processes: Arc<dyn Processes>,
    /// Their end would have been reported, so nobody need ask whether they run.
    pub(crate) still_running: BTreeSet<Pid>,
    pub panes: Arc<dyn Panes + Send + Sync>,
}

impl World {
    /// For a process that is checked too often for its pid to be reused in between.
    pub(crate) fn has_ended(&self, pid: Pid) -> bool {
        let claim = Claim { pid, made_at: None, start_ticks: None, domain: None };
        !self.still_running.contains(&pid) && self.processes.check(&claim) == Presence::Absent
    }

    pub(crate) fn is_warm(&self, file: &Path) -> bool {
        modified(file).is_some_and(|time| elapsed(time, self.now.wall) <= self.horizon) || self.recalls(file)
    }

    pub(crate) fn recalls(&self, file: &Path) -> bool {
        self.recalled.values().flatten().any(|recalled| recalled == file)
    }
}

pub(crate) fn modified(file: &Path) -> Option<Timestamp> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()?.try_into().ok()
}

pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether a version like `2.1.90` or `0.104.0-alpha.1` is `wanted` or later. None if it is no version.
pub(crate) fn is_at_least(version: Option<&str>, wanted: [u32; 3]) -> Option<bool> {
    let mut parts = version?.split(['.', '-', '+']).map(|part| part.parse().ok());
    Some([parts.next()??, parts.next()??, parts.next()??] >= wanted)
}
