//! A machine with real files, but a virtual clock, made-up processes and file events that can be lost.

mod processes;
mod rim;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use adapters::Pid;
use adapters::process::{self, Presence};
use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;
use tokio::time::Instant;
use watcher::Inbox;
use yourturn::pipeline::{Job, Rim};

use crate::agents::{COMMAND_VARIABLE, Condition, Effect, Stage, WORKER_VARIABLE, change_file};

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
    pub crashes: BTreeMap<String, usize>,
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

    /// Makes all work on the files of `owner` hang, or lets it go on.
    pub fn hang(&self, owner: &str, hangs: bool) {
        if hangs {
            self.state().hung.entry(owner.to_owned()).or_default();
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

    /// Like inotify, it reports only the topmost new folder, and only to who watches the one above.
    fn touch(&self, path: &Path, effect: &Effect) -> Result<()> {
        let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
        let reported = path.ancestors().take_while(|above| !above.exists()).last().unwrap_or(path).to_owned();
        let is_to_open_file = modified.is_some() && matches!(effect, Effect::Append(..));
        if let Some(file) = change_file(&self.home, effect)? {
            let frozen = modified.filter(|_| is_to_open_file && self.has(Flaw::FreezesFileTimes));
            file.set_modified(frozen.map_or_else(|| self.wall_time().try_into(), Ok)?)?;
        }
        if self.has(Flaw::LosesEvents) || is_to_open_file && self.has(Flaw::IsSilentAboutOpenFiles) {
            return Ok(());
        }
        for subscription in self.subscriptions() {
            if reported.parent().is_some_and(|folder| subscription.folders.lock().contains(folder)) {
                subscription.inbox.changed(reported.clone());
            }
        }
        Ok(())
    }

    fn listed(&self, is_wanted: impl Fn(&process::Process) -> bool) -> Option<Vec<Pid>> {
        let pids = self
            .state()
            .processes
            .values()
            .map(|it| &it.entry)
            .filter(|it| is_wanted(it))
            .map(|it| it.pid)
            .collect();
        (!self.has(Flaw::HidesProcesses)).then_some(pids)
    }

    fn holder(&self, file: &Path) -> Presence {
        if self.has(Flaw::HidesLockHolders) || self.has(Flaw::HidesProcesses) {
            return Presence::Unknown;
        }
        let state = self.state();
        state
            .processes
            .iter()
            .find(|(_, process)| process.held.contains(file))
            .map_or(Presence::Absent, |(&pid, _)| Presence::Running(pid))
    }
}

impl Process {
    fn time_drawn(&self) -> Option<Duration> {
        self.spinner.map(|(before, since)| before + since.map_or(Duration::ZERO, |since| since.elapsed()))
    }
}

impl State {
    fn start(&mut self, describe: impl FnOnce(&mut process::Process)) -> Pid {
        self.last_pid += 1;
        let pid = Pid(self.last_pid);
        let mut entry = process::Process::new(pid, "agent");
        describe(&mut entry);
        self.insert(entry);
        pid
    }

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

    fn kill(&mut self, pid: Pid) {
        self.processes.remove(&pid);
        let orphans = self.processes.values_mut().filter(|it| it.entry.parent == Some(pid));
        orphans.for_each(|orphan| orphan.entry.parent = None);
    }
}

impl Stage for Machine {
    fn home(&self) -> &Path {
        &self.home
    }

    fn now(&self) -> Timestamp {
        self.wall_time()
    }

    fn spawn(&mut self) -> Result<Pid> {
        Ok(self.state().start(|_| {}))
    }

    fn spawn_as(&mut self, program: &str, folder: &Path) -> Result<Pid> {
        Ok(self.state().start(|entry| {
            *entry = process::Process::new(entry.pid, program);
            (entry.cwd, entry.variables) = (Some(folder.to_owned()), variables([WORKER_VARIABLE]));
        }))
    }

    fn impose(&mut self, pid: Pid, condition: Condition) -> Result<()> {
        let state = &mut *self.state();
        let process = state.processes.get_mut(&pid).context("no such process")?;
        match condition {
            Condition::Receives(receives) => process.receives = receives,
            Condition::IsSuspended(is_suspended) => process.is_suspended = is_suspended,
            Condition::Shows(text) => _ = state.panes.insert(pid, Pane { title: None, text: Some(text) }),
        }
        Ok(())
    }

    fn apply(&mut self, effect: Effect) -> Result<()> {
        let change = |pid, change: &dyn Fn(&mut Process)| {
            self.state().processes.get_mut(pid).into_iter().for_each(change)
        };
        match &effect {
            Effect::Append(path, _) | Effect::Write(path, _) | Effect::Remove(path) => {
                self.touch(&self.home.join(path), &effect)?
            }
            Effect::Hold(pid, path) => change(pid, &|process| process.held.extend([self.home.join(path)])),
            Effect::Run(pid, thread) => {
                _ = self.state().start(|command| {
                    command.parent = Some(*pid);
                    command.variables = variables([("CODEX_THREAD_ID", thread), COMMAND_VARIABLE]);
                })
            }
            Effect::Halt(pid) => self.state().processes.retain(|_, it| it.entry.parent != Some(*pid)),
            Effect::Kill(pid) => self.state().kill(*pid),
        }
        Ok(())
    }
}

fn variables<const N: usize>(settings: [(&str, &str); N]) -> Option<BTreeMap<String, String>> {
    Some(settings.map(|(name, value)| (name.to_owned(), value.to_owned())).into())
}
