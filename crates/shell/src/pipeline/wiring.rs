//! What the actors share: each other's addresses, the outputs, and the state that outlives a crash.

use std::collections::BTreeMap;
use std::sync::Arc;

use adapters::{Parser, Places, Provider};
use aggregator::{Board, Host};
use notifier::{Notice, Queue};
use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};
use watcher::Now;

use super::actor::Address;
use super::clock::Clock;
use super::monitor::View;
use super::part::Part;
use super::rim::Rim;
use super::stages::{ToAggregator, ToParser, ToReminders, ToRemote, ToWatcher};
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;
use crate::storage::state::Store;

/// How many alerts and retractions a reader may fall behind before it is cut off.
const NOTICE_BACKLOG: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The user's monitor.
    Resident,
    /// A command that runs on, with no monitor to ask. It stores only what the user tells it to.
    Following,
    /// The same for a command that looks once. It sets no watch and reaches no other machine.
    Once,
}

impl Mode {
    pub(super) fn runs_on(self) -> bool {
        self != Mode::Once
    }
}

/// What a problem is about. A later word on the same topic replaces it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Down(Part),
    Watching(Part),
    Settings,
    Loading,
    Saving,
}

pub(super) struct Wiring {
    pub(super) mode: Mode,
    pub(super) folders: Folders,
    pub(super) rim: Arc<dyn Rim>,
    clock: Clock,

    pub(super) watchers: BTreeMap<Provider, Address<ToWatcher>>,
    pub(super) parsers: BTreeMap<Provider, Address<ToParser>>,
    pub(super) remotes: Mutex<BTreeMap<Host, Address<ToRemote>>>,
    pub(super) aggregator: Address<ToAggregator>,
    pub(super) reminders: Address<ToReminders>,

    pub(super) view: watch::Sender<View>,
    /// Boxed, since the whole backlog is set aside at the start.
    pub(super) notices: broadcast::Sender<Box<Notice>>,

    // Each is used by one actor alone. It is kept here so that a crash repeats and loses no alert.
    pub(super) kept_parsers: BTreeMap<Provider, Mutex<Option<Parser>>>,
    pub(super) board: Mutex<Board>,
    pub(super) queue: Mutex<(Queue, Store)>,
    problems: Mutex<BTreeMap<Topic, String>>,
}

impl Wiring {
    pub(super) fn new(mode: Mode, folders: Folders, settings: Settings, rim: Arc<dyn Rim>) -> Wiring {
        Wiring {
            mode,
            rim,
            clock: Clock::start(),
            watchers: for_each_provider(),
            parsers: for_each_provider(),
            remotes: Mutex::default(),
            aggregator: Address::default(),
            reminders: Address::default(),
            view: watch::Sender::new(View { settings: Arc::new(settings), ..View::default() }),
            notices: broadcast::Sender::new(NOTICE_BACKLOG),
            kept_parsers: for_each_provider(),
            board: Mutex::default(),
            queue: Mutex::new((Queue::default(), Store::new(folders.state_file()))),
            problems: Mutex::default(),
            folders,
        }
    }

    pub(super) fn now(&self) -> Now {
        Now { wall: self.rim.wall_time(), steady: self.clock.steady() }
    }

    pub(super) fn settings(&self) -> Arc<Settings> {
        self.view.borrow().settings.clone()
    }

    pub(super) fn places(&self, provider: Provider) -> Places {
        Places {
            roots: self.settings().roots(provider, &self.folders),
            applications: self.folders.applications.clone(),
        }
    }

    /// Shows a problem to the user, or with None takes it back.
    pub(super) fn set_problem(&self, topic: Topic, problem: Option<String>) {
        let mut problems = self.problems.lock();
        if problems.get(&topic) == problem.as_ref() {
            return;
        }
        match problem {
            Some(problem) => {
                tracing::warn!("{problem}");
                problems.insert(topic, problem)
            }
            None => problems.remove(&topic),
        };
        self.aggregator.send(ToAggregator::Refresh);
    }

    pub(super) fn problems(&self) -> Vec<String> {
        let mut problems: Vec<String> = self.problems.lock().values().cloned().collect();
        problems.dedup();
        problems
    }

    pub(super) fn is_down(&self, part: Part) -> bool {
        self.problems.lock().contains_key(&Topic::Down(part))
    }
}

fn for_each_provider<T: Default>() -> BTreeMap<Provider, T> {
    Provider::ALL.iter().map(|&provider| (provider, T::default())).collect()
}
