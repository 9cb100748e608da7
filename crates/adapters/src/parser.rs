//! One provider's adapters, one for each root, behind the interface that the rest of the program uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Area, Interest, Now, Steady, elapsed};

use crate::evidence::Report;
use crate::jsonl::Tally;
use crate::process::Processes;
use crate::provider::Provider;

/// What a provider implements, for one root.
pub(crate) trait Adapter: Send {
    fn areas(&self) -> Vec<Area>;

    /// Reads those of `changed` that are its own, and asks the system what they leave open.
    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World);

    /// Whether nothing that is written to `file` can hand its session over before another file says so.
    fn can_wait(&self, _file: &Path) -> bool {
        false
    }

    /// Checks that the processes it knows of still run.
    fn check_processes(&mut self, world: &World);

    fn report(&self, report: &mut Report, world: &World);

    fn add_interest(&self, interest: &mut Interest);

    /// When to update again although no file has changed.
    fn next_look(&self, world: &World) -> Option<Duration>;
}

/// What an adapter has to go on, besides files.
pub(crate) struct World {
    pub(crate) now: Now,
    /// When this parser began to look.
    pub(crate) started: Steady,
    pub(crate) horizon: Duration,
    pub(crate) processes: Arc<dyn Processes>,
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
    adapters: Vec<Box<dyn Adapter>>,
    world: World,
}

impl World {
    pub(crate) fn is_warm(&self, file: &Path) -> bool {
        modified(file).is_some_and(|time| elapsed(time, self.now.wall) <= self.horizon)
    }
}

impl Places {
    pub fn areas(&self, provider: Provider) -> Vec<Area> {
        self.adapters(provider).iter().flat_map(|adapter| adapter.areas()).collect()
    }

    fn adapters(&self, provider: Provider) -> Vec<Box<dyn Adapter>> {
        // Desktop apps use the usual root, which comes first.
        let applications = |index| if index == 0 { &self.applications[..] } else { &[] };
        self.roots
            .iter()
            .enumerate()
            .map(|(index, root)| (provider.adapter)(root, applications(index)))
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
        now: Now,
    ) -> Self {
        let world = World { now, started: now.steady, horizon, processes };
        Parser { provider, adapters: places.adapters(provider), world }
    }

    pub fn update(&mut self, changed: &BTreeSet<PathBuf>, check_processes: bool, now: Now) -> Report {
        self.world.now = now;
        let mut report = Report {
            provider: self.provider,
            evidence: Vec::new(),
            tally: Tally::default(),
            troubles: Vec::new(),
        };
        for adapter in &mut self.adapters {
            if check_processes {
                adapter.check_processes(&self.world);
            }
            adapter.update(changed, &self.world);
            adapter.report(&mut report, &self.world);
        }
        report
    }

    /// Whether these files may be read later, provided that they are read with the next that cannot wait.
    pub fn can_wait(&self, changed: &BTreeSet<PathBuf>) -> bool {
        changed.iter().all(|file| self.adapters.iter().any(|adapter| adapter.can_wait(file)))
    }

    pub fn interest(&self) -> Interest {
        let mut interest = Interest::default();
        self.adapters.iter().for_each(|adapter| adapter.add_interest(&mut interest));
        interest
    }

    /// When to update again although no file has changed.
    pub fn deadline(&self) -> Option<Steady> {
        let wait = self.adapters.iter().filter_map(|adapter| adapter.next_look(&self.world)).min()?;
        Some(self.world.now.steady + wait)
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
