//! Starts the actors that the settings and the installed providers call for, gives each what it needs,
//! and restarts any that crashes.

mod child;
mod doors;
mod providers;
mod recipes;
mod remotes;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use aggregator::{Key, Responses};
use ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::sync::oneshot;

use self::child::{Child, Recipe};
pub(super) use self::doors::Doors;
use self::providers::{Found, Seat};
use super::address::{Address, Outlet};
use super::clock::Clock;
use super::mode::Mode;
use super::part::Part;
use super::problems::Topic;
use super::rim::Rim;
use super::stages::aggregator::{Publisher, ToAggregator};
use super::stages::own_files::{Absent, Finding, ToOwnFiles};
use super::stages::reminders::ToReminders;
use super::stages::remote::ToRemote;
use super::stages::watcher::ToWatcher;
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;

/// A part that has run this long has recovered.
const RECOVERED_AFTER: Duration = Duration::from_secs(2);

pub struct Supervisor {
    mode: Mode,
    folders: Arc<Folders>,
    rim: Arc<dyn Rim>,
    clock: Clock,
    doors: Doors,
    address: Address<ToSupervisor>,
    own_files: Address<ToOwnFiles>,
    absent: Outlet<Absent>,
    responses: Outlet<Responses>,
    publisher: Publisher,
}

pub enum ToSupervisor {
    Restart(Part),
    CheckRecovery(Part),
    Notice(Finding),
    /// A provider's roots have been looked at.
    Found(Provider, Found),
    /// The sender is dropped when the root has been read.
    AddRoot(Provider, PathBuf, oneshot::Sender<()>),
    /// The sender is dropped when the provider's parser has looked.
    LookAgain(Provider, oneshot::Sender<()>),
    /// Has the other machines mark these as unseen.
    Unsee(Vec<Key>),
    /// Answered by what ends, for each remote, when it has [settled](ToRemote::Settle).
    SettleRemotes(oneshot::Sender<Vec<oneshot::Receiver<()>>>),
}

pub struct Cast {
    children: BTreeMap<Part, Child>,
    seats: BTreeMap<Provider, Seat>,
}

type Outcome = Result<(), ActorProcessingErr>;

impl Actor for Supervisor {
    type Msg = ToSupervisor;
    type State = Cast;
    type Arguments = ();

    async fn pre_start(&self, myself: ActorRef<ToSupervisor>, (): ()) -> Result<Cast, ActorProcessingErr> {
        self.address.attach(myself.clone());
        let seats =
            Provider::ALL.iter().map(|&provider| (provider, Seat::new(provider, &self.doors.aggregator)));
        let mut cast = Cast { children: BTreeMap::new(), seats: seats.collect() };
        Provider::ALL.iter().for_each(|&provider| self.launch(provider, &mut cast, None));
        cast.add(Part::Reminders, self.reminders());
        cast.add(Part::Aggregator, self.aggregator());
        if self.mode.runs_on() {
            cast.add(Part::Settings, self.own_files());
        }
        self.add_remotes(&mut cast);
        self.start_new(&myself, &mut cast).await?;
        Ok(cast)
    }

    async fn handle(
        &self,
        myself: ActorRef<ToSupervisor>,
        message: ToSupervisor,
        cast: &mut Cast,
    ) -> Outcome {
        match message {
            ToSupervisor::Restart(part) => self.restart(part, &myself, cast).await?,
            ToSupervisor::CheckRecovery(part) => {
                let now = self.clock.now().steady;
                if cast.children.get_mut(&part).is_some_and(|child| child.recovers(RECOVERED_AFTER, now)) {
                    self.doors.problems.set(Topic::Down(part), None);
                }
            }
            ToSupervisor::Notice(Finding::Settings(settings)) => self.apply(settings, cast),
            ToSupervisor::Notice(Finding::State) => self.doors.reminders.send(ToReminders::Reload),
            ToSupervisor::Notice(Finding::Installed(provider)) => self.welcome(provider, cast),
            ToSupervisor::Found(provider, found) => self.seat(provider, found, cast),
            ToSupervisor::AddRoot(provider, root, done) => self.add_root(provider, root, done, cast),
            ToSupervisor::LookAgain(provider, done) => {
                cast.tell_watcher(provider, ToWatcher::LookAgain(done))
            }
            ToSupervisor::Unsee(keys) => cast.remotes().for_each(|it| it.send(ToRemote::Unsee(keys.clone()))),
            ToSupervisor::SettleRemotes(reply) => drop(reply.send(cast.settle_remotes())),
        }
        self.start_new(&myself, cast).await
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<ToSupervisor>,
        event: SupervisionEvent,
        cast: &mut Cast,
    ) -> Outcome {
        // A panic's message can quote a transcript, so it is not logged.
        let SupervisionEvent::ActorFailed(failed, _) = event else { return Ok(()) };
        let Some((part, child)) = cast.children.iter_mut().find(|(_, child)| child.is(&failed)) else {
            return Ok(());
        };
        let (part, backoff) = (part.clone(), child.crashed());
        tracing::error!("{part} crashed, and restarts in {backoff:?}");
        if child.is_down() {
            self.go_on_without(&part, cast);
        }
        myself.send_after(backoff, || ToSupervisor::Restart(part));
        Ok(())
    }
}

impl Supervisor {
    pub(super) fn new(mode: Mode, folders: Arc<Folders>, rim: Arc<dyn Rim>, doors: Doors) -> Supervisor {
        let own_files = Address::default();
        Supervisor {
            mode,
            folders,
            clock: Clock::start(rim.clone()),
            rim,
            address: Address::default(),
            absent: own_files.outlet(ToOwnFiles::LookFor),
            own_files,
            responses: doors.aggregator.outlet(ToAggregator::Respond),
            publisher: Publisher::new(doors.view.clone(), doors.reminders.outlet(ToReminders::Snapshot)),
            doors,
        }
    }

    async fn start_new(&self, myself: &ActorRef<ToSupervisor>, cast: &mut Cast) -> Outcome {
        for (part, child) in cast.children.iter_mut().filter(|(_, child)| child.is_new()) {
            child.start(part, &self.rim, &self.clock, myself.get_cell()).await?;
        }
        Ok(())
    }

    async fn restart(&self, part: Part, myself: &ActorRef<ToSupervisor>, cast: &mut Cast) -> Outcome {
        let Some(child) = cast.children.get_mut(&part).filter(|child| !child.is_running()) else {
            return Ok(());
        };
        child.start(&part, &self.rim, &self.clock, myself.get_cell()).await?;
        // Changes are not whole messages, so a parser that may have missed some starts from a full scan.
        if let Part::Parser(provider) = part {
            cast.tell_watcher(provider, ToWatcher::StartOver);
        }
        myself.send_after(RECOVERED_AFTER, || ToSupervisor::CheckRecovery(part));
        Ok(())
    }

    /// Speaks for a part that keeps crashing, since the others wait for it or what it said is going stale.
    fn go_on_without(&self, part: &Part, cast: &Cast) {
        let problem = format!("{part} keeps crashing, so alerts may be missed. See `yourturn logs {part}`.");
        self.doors.problems.set(Topic::Down(part.clone()), Some(problem));
        match part {
            Part::Watcher(provider) | Part::Parser(provider) => cast.seats[provider].reports.send(None),
            Part::Aggregator => self.publisher.publish_only(self.doors.problems.sentences()),
            Part::Reminders => self.responses.send_if_silent(Responses::default()),
            Part::Remote(_) | Part::Settings => {}
        }
    }

    /// Replaces the parts that were built on settings which have changed.
    fn apply(&self, new: Arc<Settings>, cast: &mut Cast) {
        let old = self.doors.settings();
        if old == new {
            return;
        }
        tracing::info!("the settings have changed");
        self.doors.configure(new.clone());
        for &provider in Provider::ALL {
            let basis = |it: &Settings| (it.roots.get(&provider).cloned(), it.watch, it.ageing);
            if old.ageing.horizon() != new.ageing.horizon() {
                cast.seats.entry(provider).and_modify(Seat::forget);
            }
            if basis(&old) != basis(&new) {
                self.launch(provider, cast, None);
            }
        }
        for remote in old.remote.iter().filter(|remote| !new.remote.contains(remote)) {
            self.dismiss(&Part::Remote(remote.name.clone()), cast);
        }
        self.add_remotes(cast);
    }

    fn dismiss(&self, part: &Part, cast: &mut Cast) {
        cast.children.remove(part);
        self.doors.problems.forget(part);
    }
}

impl Cast {
    fn add(&mut self, part: Part, recipe: Recipe) {
        self.children.insert(part, Child::new(recipe));
    }

    fn tell_watcher(&self, provider: Provider, message: ToWatcher) {
        if let Some(Recipe::Watcher(role)) = self.children.get(&Part::Watcher(provider)).map(Child::recipe) {
            role.address.send(message);
        }
    }
}
