//! A watcher and a parser for each provider that is installed, and nothing for the others.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use adapters::{Parser, Places, Provider, Report};
use tokio::sync::oneshot;
use watcher::Area;

use super::child::Recipe;
use super::{Cast, Supervisor, ToSupervisor};
use crate::pipeline::actor::{Kept, Role, Task};
use crate::pipeline::address::{Address, Outlet};
use crate::pipeline::part::Part;
use crate::pipeline::problems::Topic;
use crate::pipeline::stages::aggregator::ToAggregator;
use crate::pipeline::stages::own_files::is_installed;
use crate::pipeline::stages::parser;
use crate::pipeline::stages::watcher::{self as watching, ToWatcher};
use crate::pipeline::worker::Worker;

/// Scripts can give each run a root of its own, so only the latest are watched.
const MOST_ADDED_ROOTS: usize = 16;

/// What the supervisor keeps for one provider, installed or not.
pub(super) struct Seat {
    /// None says that there is nothing to wait for.
    pub(super) reports: Outlet<Option<Arc<Report>>>,
    parser: Kept<Option<Parser>>,
    /// Those that commands have asked for, oldest first.
    added_roots: Vec<PathBuf>,
    /// The roots to look for, while it is not installed.
    missing_roots: Option<Vec<PathBuf>>,
    launch: Option<Task>,
}

pub enum Found {
    Installed { places: Places, areas: Vec<Area>, worker: Worker },
    Missing { roots: Vec<PathBuf> },
}

impl Seat {
    pub(super) fn new(provider: Provider, aggregator: &Address<ToAggregator>) -> Seat {
        Seat {
            reports: aggregator.outlet(move |report| ToAggregator::Report(provider, report)),
            parser: Kept::default(),
            added_roots: Vec::new(),
            missing_roots: None,
            launch: None,
        }
    }

    /// Makes the next parser start from nothing.
    pub(super) fn forget(&mut self) {
        self.parser = Kept::default();
    }
}

impl Supervisor {
    /// Looks for a provider's roots, and has them read afresh. Even that look can hang, so it is made on
    /// the provider's own thread. `done` is dropped at the first report, or when that is late.
    pub(super) fn launch(&self, provider: Provider, cast: &mut Cast, done: Option<oneshot::Sender<()>>) {
        self.dismiss(&Part::Watcher(provider), cast);
        self.dismiss(&Part::Parser(provider), cast);
        let Some(seat) = cast.seats.get_mut(&provider) else { return };
        let (settings, folders, added) =
            (self.doors.settings(), self.folders.clone(), seat.added_roots.clone());
        let worker = Worker::new(provider.label(), &*self.rim, self.doors.problems.clone());
        let its_worker = worker.clone();
        let found = worker.offload(move || {
            let roots = distinct(settings.roots(provider, &folders).into_iter().chain(added));
            if !is_installed(&roots) {
                return Found::Missing { roots };
            }
            let places = Places { roots, applications: folders.applications.clone() };
            Found::Installed { areas: places.areas(provider), places, worker: its_worker }
        });
        let (supervisor, reports) = (self.address.clone(), seat.reports.clone());
        let first_report = reports.next_send();
        let start = async move {
            supervisor.send(ToSupervisor::Found(provider, found.await));
            first_report.await;
        };
        let go_on_without_it = move || {
            reports.send_if_silent(None);
            drop(done);
        };
        seat.missing_roots = None;
        seat.launch = Some(Task::spawn(async move {
            worker.within_limit(Topic::Starting(provider), start, go_on_without_it).await;
        }));
    }

    pub(super) fn seat(&self, provider: Provider, found: Found, cast: &mut Cast) {
        let Some(seat) = cast.seats.get_mut(&provider) else { return };
        match found {
            Found::Missing { roots } => {
                seat.missing_roots = Some(roots);
                seat.reports.send(None);
            }
            Found::Installed { places, areas, worker } => {
                let (watcher, parser) = (Address::default(), Address::default());
                let parsing = parser::Setup {
                    myself: parser.clone(),
                    provider,
                    places,
                    settings: self.doors.settings(),
                    runs_on: self.mode.runs_on(),
                    parser: seat.parser.clone(),
                    reports: seat.reports.clone(),
                    interest: watcher.outlet(ToWatcher::Follow),
                    responses: self.responses.changes(),
                    worker: worker.clone(),
                    rim: self.rim.clone(),
                    clock: self.clock.clone(),
                };
                let watching = watching::Setup {
                    myself: watcher.clone(),
                    parser: parser.clone(),
                    lookout: self.lookout(areas, worker),
                };
                cast.add(Part::Parser(provider), Recipe::Parser(Role { address: parser, setup: parsing }));
                cast.add(
                    Part::Watcher(provider),
                    Recipe::Watcher(Role { address: watcher, setup: watching }),
                );
            }
        }
        let missing = |(&provider, seat): (&Provider, &Seat)| Some((provider, seat.missing_roots.clone()?));
        self.absent.send(cast.seats.iter().filter_map(missing).collect());
    }

    /// Starts a provider whose root has appeared.
    pub(super) fn welcome(&self, provider: Provider, cast: &mut Cast) {
        if cast.seats[&provider].missing_roots.is_some() {
            self.launch(provider, cast, None);
        }
    }

    pub(super) fn add_root(
        &self,
        provider: Provider,
        root: PathBuf,
        done: oneshot::Sender<()>,
        cast: &mut Cast,
    ) {
        let Some(seat) = cast.seats.get_mut(&provider) else { return };
        let is_new = root != self.folders.root(provider) && !seat.added_roots.contains(&root);
        if is_new {
            seat.added_roots.drain(..seat.added_roots.len().saturating_sub(MOST_ADDED_ROOTS - 1));
            seat.added_roots.push(root);
        }
        if is_new || seat.missing_roots.is_some() {
            self.launch(provider, cast, Some(done));
        }
    }
}

/// Leaves out each root that is another's name for the same folder.
fn distinct(roots: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    roots.filter(|root| seen.insert(root.canonicalize().unwrap_or_else(|_| root.clone()))).collect()
}
