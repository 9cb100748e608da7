//! OpenCode's databases, joined with its log and its processes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use watcher::{Area, Interest, Steady};

use super::log::Log;
use super::runs::Runs;
use super::service::Service;
use super::session::Session;
use super::store::{Head, Store, Version};
use super::v2;
use crate::evidence::Reading;
use crate::ids::SessionId;
use crate::owner::Owner;
use crate::pace::Pace;
use crate::source::{Source, World, file_name};
use crate::sqlite::TryAgain;
use crate::turn::Phase;
use crate::unreadable::Unreadable;

/// The ending of the file to which each commit is written. Unofficial builds name their own database.
const WRITE_AHEAD: &str = "-wal";
const LOG: &str = "opencode.log";
/// A commit can be read only just after its file event, so the database is looked at again for a while.
const SECOND_LOOKS: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(125)..=Duration::from_millis(125);
const SECOND_LOOKS_FOR: Duration = Duration::from_millis(300);
/// A session's time is that of its prompt, and its turn can have been blocked ever since.
const LONGEST_TURN: Duration = Duration::from_hours(24);
/// Errors come and go while OpenCode sets its tables up.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Sessions {
    root: PathBuf,
    /// By the path of their write-ahead log.
    databases: BTreeMap<PathBuf, Watched>,
    sessions: BTreeMap<SessionId, Session>,
    log: Log,
    unreadable: Unreadable,
    runs: Runs,
    service: Service,
    /// Whether to look for commits that made no event.
    is_routine: bool,
}

struct Watched {
    store: Store,
    /// When it was last written, while it is being looked at again.
    written: Option<(Steady, Pace)>,
    failure: Option<(Steady, String)>,
}

impl Source for Sessions {
    /// Not `snapshot/`, which churns in every turn.
    fn areas(&self) -> Vec<Area> {
        let is_written_ahead = |name: &str| name.ends_with(".db-wal");
        vec![
            Area { folder: self.root.clone(), depth: 0, accepts: is_written_ahead, is_never_cold: true },
            Area {
                folder: self.root.join("log"),
                depth: 0,
                accepts: |name| name == LOG,
                is_never_cold: false,
            },
        ]
    }

    fn check_processes(&mut self, world: &World) {
        self.runs.check_processes(world);
        self.service.check_processes(world);
        self.is_routine = true;
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World) {
        for path in changed.iter().filter(|path| path.parent() == Some(&self.root)) {
            if let Some(name) = file_name(path).strip_suffix(WRITE_AHEAD) {
                let store = || Store::new(self.root.join(name));
                self.databases.entry(path.clone()).or_insert_with(|| Watched {
                    store: store(),
                    written: None,
                    failure: None,
                });
            }
        }
        let is_routine = std::mem::take(&mut self.is_routine) && self.is_in_use();
        self.scan(changed, is_routine, world);
        self.unreadable.take();
        if self.sessions.values().any(|session| session.head.format == Version::One) {
            let lines = self.log.catch_up();
            let lines = self.unreadable.note(&self.log.path, lines).unwrap_or_default();
            // A request may have been answered at once.
            self.scan(&BTreeSet::new(), !lines.is_empty(), world);
            lines.into_iter().for_each(|line| self.runs.note(line));
            self.runs.apply(&mut self.sessions, world);
        }
        let was_typed = |head: &Head| {
            let stores = self.databases.values_mut().map(|watched| &mut watched.store);
            stores.filter_map(|store| v2::was_typed(&mut store.database, head).ok()).max()
        };
        self.service.apply(&mut self.sessions, was_typed, world);
        self.forget_cold(world);
    }

    fn report(&self, reading: &mut Reading, world: &World) {
        // Until its first message, nothing tells whose a session is.
        let begun = self.sessions.values().filter(|session| session.progress.turn.phase != Phase::Unknown);
        reading.evidence.extend(begun.map(|session| session.evidence(&self.root)));
        self.unreadable.report(reading);
        for (since, error) in self.databases.values().flat_map(|watched| &watched.failure) {
            if *since + PATIENCE <= world.now.steady {
                reading
                    .troubles
                    .push(format!("Cannot read OpenCode's database in {}: {error}.", self.root.display()));
            }
        }
    }

    fn add_interest(&self, interest: &mut Interest) {
        if self.is_in_use() {
            interest.files.extend(self.databases.keys().chain([&self.log.path]).cloned());
        }
    }

    fn next_look(&self, world: &World) -> Option<Duration> {
        let written = self.databases.values().flat_map(|watched| &watched.written);
        let launches = self.sessions.values().flat_map(|session| session.launches.values());
        let second_looks = written.map(|(_, pace)| pace.next_look(world.now.steady));
        second_looks.chain(launches.filter_map(|launch| launch.next_look(world.now))).min()
    }
}

impl Sessions {
    pub(super) fn new(root: &Path) -> Sessions {
        Sessions {
            root: root.to_owned(),
            databases: BTreeMap::new(),
            sessions: BTreeMap::new(),
            log: Log::new(root.join("log").join(LOG)),
            unreadable: Unreadable::default(),
            runs: Runs::new(),
            service: Service::default(),
            is_routine: false,
        }
    }

    /// Reads the databases that were written or are due for another look, or with `all` each of them.
    fn scan(&mut self, changed: &BTreeSet<PathBuf>, all: bool, world: &World) {
        let (now, warm_since) = (
            world.now.steady,
            world.now.wall.checked_sub(world.horizon.max(LONGEST_TURN)).unwrap_or_default(),
        );
        for (path, watched) in &mut self.databases {
            let was_written = changed.contains(path);
            let is_due = watched.written.as_mut().is_some_and(|(_, pace)| pace.take_turn(now));
            watched.written.take_if(|(at, _)| is_due && *at + SECOND_LOOKS_FOR <= now);
            if was_written {
                watched.written = Some((now, Pace::new(now, SECOND_LOOKS)));
            }
            if !(was_written || is_due || all || watched.failure.is_some()) {
                continue;
            }
            let failing_since = watched.failure.take().map_or(now, |(since, _)| since);
            let changes = watched.store.scan(was_written, warm_since).unwrap_or_else(|error| {
                watched.failure = match error {
                    TryAgain::NotInUse => None,
                    TryAgain::Unreadable(error) => Some((failing_since, error.kind().to_string())),
                    TryAgain::Failed(error) => Some((failing_since, error.to_string())),
                };
                Vec::new()
            });
            for (id, stored) in changes {
                match (stored, self.sessions.get_mut(&id)) {
                    (Some((head, progress)), Some(session)) => session.renew(head, progress, world),
                    (Some((head, progress)), None) => {
                        drop(self.sessions.insert(id, Session::new(head, progress, world)))
                    }
                    (None, _) => {
                        self.sessions.remove(&id);
                        watched.store.forget(&id);
                    }
                }
            }
        }
    }

    fn is_in_use(&self) -> bool {
        self.sessions.values().any(|session| !matches!(session.owner, Owner::Gone { .. }))
    }

    /// A process stays the owner of every session that it has worked on. So an old one is kept only if its
    /// turn is open, or has ended since the monitor could first see it.
    fn forget_cold(&mut self, world: &World) {
        let watched_for = world.now.steady.since(world.started);
        let is_cold = |session: &Session| {
            let is_older_than = |age| session.activity.last() + age < world.now.steady;
            match &session.progress.turn.phase {
                _ if !matches!(session.owner, Owner::Present { .. }) => is_older_than(world.horizon),
                phase if phase.is_running() => false,
                Phase::Unknown | Phase::Idle => is_older_than(world.horizon),
                _ => is_older_than(world.horizon + watched_for),
            }
        };
        for (id, _) in
            self.sessions.extract_if(.., |id, session| is_cold(session) && !world.recalled.contains_key(id))
        {
            self.databases.values_mut().for_each(|watched| watched.store.forget(&id));
        }
        if !self.is_in_use() {
            let quiet = self.databases.values_mut().filter(|watched| watched.written.is_none());
            quiet.for_each(|watched| watched.store.database.close());
        }
    }
}
