//! The reminders' way to the state file and the history, which never hold them up for long.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use notifier::{Entry, Ledger};
use tokio::sync::Mutex;

use crate::pipeline::actor::Kept;
use crate::pipeline::problems::{Problems, Topic};
use crate::pipeline::rim::Rim;
use crate::pipeline::worker::offload;
use crate::storage::history::History;
use crate::storage::state::Store;

/// A write waits for the disk, which on a busy machine can take a second.
const TIME_LIMIT: Duration = Duration::from_secs(3);
const STUCK: &str = "the folder for yourturn's state does not answer";

#[derive(Clone)]
pub struct Archive {
    store: Kept<Store>,
    history: History,
    rim: Arc<dyn Rim>,
    problems: Problems,
}

impl Archive {
    pub fn new(store: Store, history: History, rim: Arc<dyn Rim>, problems: Problems) -> Archive {
        Archive { store: Arc::new(Mutex::new(store)), history, rim, problems }
    }

    /// None if the file holds nothing new, or cannot be read.
    pub(super) async fn load(&self, may_move: bool) -> Option<Ledger> {
        let loaded = self.with_store(move |store| store.load(may_move)).await;
        loaded.inspect_err(|error| self.problems.set(Topic::Loading, Some(format!("{error:#}")))).ok()?
    }

    pub(super) async fn save(&self, ledger: Ledger) -> Result<()> {
        let saved = self.with_store(move |store| store.save(&ledger)).await;
        let problem = |error| format!("Acknowledgements will not survive a restart: {error:#}");
        self.problems.set(Topic::Saving, saved.as_ref().err().map(problem));
        saved
    }

    /// The handoffs that an earlier run left open in the history.
    pub(super) async fn standing(&self) -> Vec<Entry> {
        let history = self.history.clone();
        let read = self.with_store(move |_| Ok(history.standing()?)).await;
        read.inspect_err(|error| tracing::warn!("cannot read the history: {error:#}")).unwrap_or_default()
    }

    /// No alert depends on the history, so a failure is only logged.
    pub(super) async fn record(&self, entries: Vec<Entry>, keep: Duration) {
        let history = self.history.clone();
        if let Err(error) = self.with_store(move |_| Ok(history.add(&entries, keep)?)).await {
            tracing::warn!("cannot add to the history: {error:#}");
        }
    }

    /// Otherwise a file that was once corrupt would be a problem for as long as we run.
    pub(super) fn forget_damage(&self) {
        self.problems.set(Topic::Loading, None);
    }

    /// The file is seldom used, so each job has a thread of its own. One that hangs keeps the store, and
    /// later ones then fail at once.
    async fn with_store<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut store = self.store.clone().try_lock_owned().ok().context(STUCK)?;
        let outcome = offload(&*self.rim.thread("state"), move || job(&mut store));
        tokio::time::timeout(TIME_LIMIT, outcome).await.ok().context(STUCK)?
    }
}
