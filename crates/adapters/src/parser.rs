//! One provider's sources, one for each root, behind the interface that the rest of the program uses.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use watcher::{Area, Interest, Now, Steady};

use crate::checkout::Checkouts;
use crate::checks::Checks;
use crate::evidence::Reading;
use crate::ids::{Pid, SessionId};
use crate::panes::Panes;
use crate::process::Processes;
use crate::providers::Provider;
use crate::source::{Source, World};
use crate::written::Written;

/// All that is known about one provider. It replaces the report before it.
#[derive(Debug, Clone)]
pub struct Report {
    pub provider: Provider,
    pub reading: Reading,
    pub written: Written,
}

/// Where a provider's files are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Places {
    pub roots: Vec<PathBuf>,
    /// The folders in which desktop apps keep their data.
    pub applications: Vec<PathBuf>,
}

pub struct Parser {
    provider: Provider,
    /// One for each of the roots.
    sources: Vec<Box<dyn Source>>,
    roots: Vec<PathBuf>,
    checks: Checks,
    checkouts: Checkouts,
    world: World,
}

/// Two reports that say the same are the same, whenever their files were written.
impl PartialEq for Report {
    fn eq(&self, other: &Report) -> bool {
        self.provider == other.provider && self.reading == other.reading
    }
}

impl Places {
    pub fn areas(&self, provider: Provider) -> Vec<Area> {
        self.sources(provider).iter().flat_map(|source| source.areas()).collect()
    }

    fn sources(&self, provider: Provider) -> Vec<Box<dyn Source>> {
        // Desktop apps use the usual root, which comes first.
        let applications = |index| if index == 0 { &self.applications[..] } else { &[] };
        self.roots
            .iter()
            .enumerate()
            .map(|(index, root)| provider.source(root, applications(index)))
            .collect()
    }
}

impl Parser {
    /// A session that nobody runs is forgotten `horizon` after its last event.
    pub fn new(
        provider: Provider,
        places: &Places,
        horizon: Duration,
        processes: Arc<dyn Processes>,
        panes: Arc<dyn Panes + Send + Sync>,
        now: Now,
    ) -> Self {
        let (checks, checkouts, recalled, still_running) = Default::default();
        let world = World {
            now,
            started: now.steady,
            horizon,
            stall: None,
            recalled,
            processes,
            still_running,
            panes,
        };
        Parser {
            provider,
            sources: places.sources(provider),
            roots: places.roots.clone(),
            checks,
            checkouts,
            world,
        }
    }

    /// Reads these roots from now on, and keeps what it knows of those that it had before.
    pub fn move_to(&mut self, places: &Places) {
        let roots = mem::replace(&mut self.roots, places.roots.clone());
        let mut known: BTreeMap<PathBuf, _> = roots.into_iter().zip(mem::take(&mut self.sources)).collect();
        let fresh = places.roots.iter().zip(places.sources(self.provider));
        self.sources = fresh.map(|(root, fresh)| known.remove(root).unwrap_or(fresh)).collect();
    }

    /// A session that has been silent for nearly this long is searched for other signs of life.
    pub fn set_stall(&mut self, stall: Duration) {
        self.world.stall = Some(stall);
    }

    /// Names the processes whose end is awaited and has not come.
    pub fn set_still_running(&mut self, pids: BTreeSet<Pid>) {
        self.world.still_running = pids;
    }

    /// Reports this session for the first `horizon`, however old it is. Its file must be named in an update.
    pub fn recall(&mut self, session: SessionId, file: Option<PathBuf>) {
        self.world.recalled.insert(session, file);
    }

    /// Stands in for an update in which no file has changed and no awaited process has ended, if that would
    /// find nothing. With many sessions, making the report is most of the work.
    pub fn is_as_it_was(&mut self, is_routine: bool, now: Now) -> bool {
        let is_look_due = self.deadline().is_some_and(|due| due <= now.steady);
        self.world.now = now;
        self.sources.iter_mut().all(|source| source.is_as_it_was(is_look_due, &self.world))
            && self.checks.are_as_they_were(is_routine, &self.world)
    }

    pub fn update(&mut self, changed: &BTreeSet<PathBuf>, check_processes: bool, now: Now) -> Report {
        self.world.now = now;
        self.world.recalled.retain(|_, _| now.steady <= self.world.started + self.world.horizon);
        let mut reading = Reading::default();
        for source in &mut self.sources {
            if check_processes {
                source.check_processes(&self.world);
            }
            source.update(changed, &self.world);
            source.report(&mut reading, &self.world);
        }
        self.checks.complete(&mut reading, check_processes, &self.world);
        let details = reading.evidence.iter_mut().map(|evidence| &mut evidence.details);
        self.checkouts
            .fill(details.filter_map(|details| Some((details.cwd.as_ref()?, &mut details.checkout))));
        Report { provider: self.provider, written: Written::of(changed, &reading), reading }
    }

    /// Whether these files may be read later, provided that they are read with the next that cannot wait.
    pub fn can_wait(&self, changed: &BTreeSet<PathBuf>) -> bool {
        changed.iter().all(|file| self.sources.iter().any(|source| source.can_wait(file)))
    }

    pub fn interest(&self) -> Interest {
        let mut interest = Interest::default();
        self.sources.iter().for_each(|source| source.add_interest(&mut interest));
        interest
    }

    /// The processes whose end is news, besides those that own the sessions.
    pub fn awaited_exits(&self) -> Vec<Pid> {
        self.sources.iter().flat_map(|source| source.awaited_exits()).collect()
    }

    /// When to update again although no file has changed.
    pub fn deadline(&self) -> Option<Steady> {
        let looks = self.sources.iter().filter_map(|source| source.next_look(&self.world));
        let wait = looks.chain(self.checks.next_look(&self.world)).min()?;
        Some(self.world.now.steady + wait)
    }
}
