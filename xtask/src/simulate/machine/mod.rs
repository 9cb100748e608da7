//! A machine with real files, but a virtual clock, made-up processes and file events that can be lost.

mod processes;
mod rim;
mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use adapters::Pid;
use adapters::process;
use jiff::{SignedDuration, Timestamp};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;
use tokio::time::Instant;
use watcher::Inbox;
use yourturn::pipeline::Job;

/// A way in which a system falls short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Flaw {
    LosesEvents,
    HasNoWatchesLeft,
    /// As on macOS and Windows: no event for an append, and none for a process's end.
    IsSilentAboutOpenFiles,
    /// As on Windows, for a file that is held open.
    FreezesFileTimes,
    /// Neither a lock's holder nor a process's children can be seen.
    HidesLockHolders,
    /// As for a home that belongs to a container.
    HidesProcesses,
}

#[derive(Clone)]
pub struct Machine {
    home: PathBuf,
    state: Arc<Mutex<State>>,
}

pub struct State {
    boot: (Instant, Timestamp),
    pub flaws: BTreeSet<Flaw>,
    /// Whether its terminals can say where the user is.
    pub shows_presence: bool,
    /// The session whose pane the user is in.
    pub user_is_at: Option<String>,
    /// How many more times each actor crashes, as soon as it can.
    crashes: BTreeMap<String, usize>,
    /// The actors and threads that were told to crash or hang, and have not yet done so.
    pub spared: BTreeSet<String>,
    /// How many places for a crash all actors have passed, and the number of one to crash at.
    pub crash_points: usize,
    pub crash_at: Option<usize>,
    /// What the terminal of each process shows, where that can be read.
    pub panes: BTreeMap<Pid, Pane>,
    /// The threads whose files do not answer, by name, each with the jobs that wait.
    hung: BTreeMap<String, Vec<Job>>,
    last_pid: u32,
    processes: BTreeMap<Pid, Process>,
    subscriptions: Vec<Weak<Subscription>>,
}

#[derive(Clone, serde::Deserialize)]
pub struct Pane {
    pub title: Option<String>,
    pub text: Option<String>,
}

struct Process {
    entry: process::Process,
    started: Instant,
    held: BTreeSet<PathBuf>,
    is_suspended: bool,
    receives: bool,
    /// Dropped with the process, which is what its watchers see.
    life: watch::Sender<()>,
    /// For how long it has drawn a spinner before, and since when it does now.
    spinner: Option<(Duration, Option<Instant>)>,
}

struct Subscription {
    inbox: Inbox,
    folders: Mutex<BTreeSet<PathBuf>>,
}

impl Machine {
    pub fn new(home: &Path, wall: Timestamp) -> Machine {
        let state = State {
            boot: (Instant::now(), wall),
            flaws: BTreeSet::new(),
            shows_presence: false,
            user_is_at: None,
            crashes: BTreeMap::new(),
            spared: BTreeSet::new(),
            crash_points: 0,
            hung: BTreeMap::new(),
            crash_at: None,
            panes: BTreeMap::new(),
            last_pid: 1000,
            processes: BTreeMap::new(),
            subscriptions: Vec::new(),
        };
        Machine { home: home.to_owned(), state: Arc::new(Mutex::new(state)) }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Sleep looks the same to a program: the wall clock moves and its timers do not.
    pub fn move_clock(&self, by: SignedDuration) {
        self.state().boot.1 += by;
    }

    /// Starts a process whose pid and all else are given.
    pub fn launch(&self, entry: process::Process) {
        self.state().insert(entry);
    }

    pub fn crash(&self, actor: &str, times: usize) {
        self.state().crashes.insert(actor.to_owned(), times);
        self.state().spared.insert(actor.to_owned());
    }

    /// Makes all work on the files of `owner` hang, or lets it go on.
    pub fn hang(&self, owner: &str, hangs: bool) {
        if hangs {
            self.state().hung.entry(owner.to_owned()).or_default();
            self.state().spared.insert(owner.to_owned());
        } else {
            let waiting = self.state().hung.remove(owner);
            waiting.into_iter().flatten().for_each(|job| job());
        }
    }

    /// Starts or stops the spinner that a process draws on its terminal.
    pub fn spin(&self, pid: Pid, runs: bool) {
        if let Some(process) = self.state().processes.get_mut(&pid) {
            process.spinner = Some((process.time_drawn().unwrap_or_default(), runs.then(Instant::now)));
        }
    }

    pub fn overflow_events(&self) {
        self.subscriptions().iter().for_each(|subscription| subscription.inbox.overflowed());
    }

    fn has(&self, flaw: Flaw) -> bool {
        self.state().flaws.contains(&flaw)
    }

    fn subscriptions(&self) -> Vec<Arc<Subscription>> {
        let subscriptions = &mut self.state().subscriptions;
        subscriptions.retain(|subscription| subscription.strong_count() > 0);
        subscriptions.iter().filter_map(Weak::upgrade).collect()
    }
}

impl Process {
    fn time_drawn(&self) -> Option<Duration> {
        self.spinner.map(|(before, since)| before + since.map_or(Duration::ZERO, |since| since.elapsed()))
    }
}

impl State {
    fn insert(&mut self, entry: process::Process) {
        let process = Process {
            entry,
            started: Instant::now(),
            held: BTreeSet::new(),
            is_suspended: false,
            receives: false,
            spinner: None,
            life: watch::Sender::new(()),
        };
        self.processes.insert(process.entry.pid, process);
    }
}
