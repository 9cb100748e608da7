//! The machine as the pipeline sees it: its clock, its threads and its file events.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use adapters::process::Processes;
use adapters::{Panes, Pid};
use aggregator::Session;
use jiff::Timestamp;
use parking_lot::Mutex;
use watcher::{Area, Inbox, WatchError, Watches};
use yourturn::pipeline::{Eventually, Job, Rim, Thread, current_part};

use super::{Flaw, Machine, Subscription};

struct FakeWatches(Machine, Arc<Subscription>);

/// Runs each job at once, so that a scenario always goes the same way.
struct FakeThread(Machine, String);

impl Rim for Machine {
    fn wall_time(&self) -> Timestamp {
        let (instant, wall) = self.state().boot;
        wall + instant.elapsed()
    }

    fn watches(&self, _: &[Area], inbox: Inbox) -> Box<dyn Watches> {
        let subscription = Arc::new(Subscription { inbox, folders: Mutex::default() });
        self.state().subscriptions.push(Arc::downgrade(&subscription));
        Box::new(FakeWatches(self.clone(), subscription))
    }

    fn processes(&self) -> Arc<dyn Processes> {
        Arc::new(self.clone())
    }

    fn panes(&self) -> Arc<dyn Panes + Send + Sync> {
        Arc::new(self.clone())
    }

    fn exit_of(&self, pid: Pid) -> Option<Eventually<()>> {
        let is_told = !self.has(Flaw::IsSilentAboutOpenFiles);
        let mut life = self.state().processes.get(&pid).filter(|_| is_told)?.life.subscribe();
        Some(Box::pin(async move { life.changed().await.unwrap_or_default() }))
    }

    fn presence(&self, sessions: Vec<Arc<Session>>) -> Eventually<Vec<notifier::Presence>> {
        let state = self.state();
        let presence = |session: &Arc<Session>| match state.user_is_at.as_deref() {
            _ if !state.shows_presence => notifier::Presence::Unknowable,
            Some(id) if id == session.id.as_str() => notifier::Presence::There,
            _ => notifier::Presence::Elsewhere,
        };
        Box::pin(std::future::ready(sessions.iter().map(presence).collect()))
    }

    fn thread(&self, name: &str) -> Arc<dyn Thread> {
        Arc::new(FakeThread(self.clone(), name.to_lowercase()))
    }

    fn crash_point(&self) {
        let Some(part) = current_part() else { return };
        let mut state = self.state();
        state.crash_points += 1;
        let is_doomed = state
            .crashes
            .get_mut(&part.to_string())
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some();
        if is_doomed {
            state.spared.remove(&part.to_string());
        }
        if is_doomed || state.crash_at == Some(state.crash_points) {
            drop(state);
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new("a simulated crash"));
        }
    }
}

impl Thread for FakeThread {
    fn run(&self, job: Job) {
        let mut state = self.0.state();
        if let Some(waiting) = state.hung.get_mut(&self.1) {
            waiting.push(job);
            state.spared.remove(&self.1);
        } else {
            drop(state);
            job();
        }
    }
}

impl Watches for FakeWatches {
    fn watch(&mut self, folders: &[&Path]) -> Vec<(PathBuf, WatchError)> {
        let folders = folders.iter().map(|&folder| folder.to_owned());
        if self.0.has(Flaw::HasNoWatchesLeft) {
            return folders.map(|folder| (folder, WatchError::Exhausted)).collect();
        }
        self.1.folders.lock().extend(folders);
        Vec::new()
    }

    fn unwatch(&mut self, folder: &Path) {
        self.1.folders.lock().remove(folder);
    }

    fn reports_open_files(&self) -> bool {
        !self.0.has(Flaw::IsSilentAboutOpenFiles)
    }
}
