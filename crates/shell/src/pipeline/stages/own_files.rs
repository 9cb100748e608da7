//! Watches the settings and the stored state, and looks for providers that were not installed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use tokio::sync::watch;
use watcher::{Area, Changes, Now, Steady, is_absence};

use super::lookout::{Lookout, Plan};
use crate::pipeline::actor::Stage;
use crate::pipeline::address::Address;
use crate::pipeline::view::View;
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;

/// Editors empty a file before they fill it.
const SAVING_TIME: Duration = Duration::from_millis(100);

pub enum ToOwnFiles {
    /// A scan may be due, by the clock or because the inbox has something.
    Tick,
    LookFor(Absent),
}

/// The roots of each provider that is not installed.
pub type Absent = BTreeMap<Provider, Vec<PathBuf>>;

pub enum Finding {
    Settings(Arc<Settings>),
    /// The state file has changed.
    State,
    Installed(Provider),
}

#[derive(Clone)]
pub struct Setup {
    pub myself: Address<ToOwnFiles>,
    pub folders: Arc<Folders>,
    /// For the settings that are in force.
    pub view: watch::Receiver<View>,
    pub lookout: Plan,
    pub scanned: watch::Sender<()>,
    pub found: Arc<dyn Fn(Finding) + Send + Sync>,
}

pub struct OwnFilesStage {
    folders: Arc<Folders>,
    view: watch::Receiver<View>,
    lookout: Lookout,
    found: Arc<dyn Fn(Finding) + Send + Sync>,
    absent: Arc<Absent>,
    scanned: watch::Sender<()>,
    /// When to read each file that has changed.
    settings_due: Option<Steady>,
    state_due: Option<Steady>,
}

/// Only the resident monitor has a lock and a socket to look after.
pub fn areas(folders: &Folders, is_resident: bool) -> Vec<Area> {
    let settings = folders.settings_file().parent().map(Path::to_owned);
    let runtime = is_resident.then(|| folders.runtime().to_owned());
    let own: BTreeSet<PathBuf> = [settings, Some(folders.state()), runtime].into_iter().flatten().collect();
    let accepts = |name: &str| {
        matches!(name, "config.toml" | "state.json")
            || matches!(name.rsplit_once('.'), Some((_, "lock" | "sock" | "address")))
    };
    own.into_iter().map(|folder| Area { folder, depth: 0, accepts, is_never_cold: true }).collect()
}

/// A root that cannot be looked at counts, so that its watcher says why.
pub fn is_installed(roots: &[PathBuf]) -> bool {
    roots.iter().any(|root| !root.metadata().is_err_and(|error| is_absence(&error)))
}

impl Stage for OwnFilesStage {
    type Message = ToOwnFiles;
    type Setup = Setup;
    const TICK: ToOwnFiles = ToOwnFiles::Tick;

    async fn start(Setup { myself, folders, view, lookout, found, scanned }: Setup) -> Self {
        let lookout = Lookout::new(lookout, move || myself.send(ToOwnFiles::Tick));
        OwnFilesStage {
            folders,
            view,
            lookout,
            found,
            absent: Arc::default(),
            scanned,
            settings_due: None,
            state_due: None,
        }
    }

    async fn handle(&mut self, message: ToOwnFiles, _: Now) {
        match message {
            ToOwnFiles::Tick => {}
            ToOwnFiles::LookFor(absent) => self.absent = Arc::new(absent),
        }
    }

    async fn advance(&mut self, now: Now) -> Option<Steady> {
        let absent = self.absent.clone();
        let newly_installed = move |changes: &Changes| -> Vec<Provider> {
            let looked_for = absent.iter().filter(|_| changes.is_recovery || changes.is_complete);
            looked_for.filter(|(_, roots)| is_installed(roots)).map(|(&provider, _)| provider).collect()
        };
        if let Some((changes, installed)) = self.lookout.scan(now, newly_installed).await {
            installed.into_iter().map(Finding::Installed).for_each(&*self.found);
            let due = |file| changes.paths.contains(&file).then_some(now.steady + SAVING_TIME);
            self.settings_due = due(self.folders.settings_file()).or(self.settings_due);
            if changes.is_recovery && self.view.borrow().settings.is_provisional {
                self.settings_due.get_or_insert(now.steady + SAVING_TIME);
            }
            self.state_due = due(self.folders.state_file()).or(self.state_due);
            self.scanned.send_replace(());
        }
        if self.state_due.take_if(|due| *due <= now.steady).is_some() {
            (self.found)(Finding::State);
        }
        if self.settings_due.take_if(|due| *due <= now.steady).is_some() {
            self.reload_settings().await;
        }
        [self.settings_due, self.state_due, Some(self.lookout.rest(now).await)].into_iter().flatten().min()
    }
}

impl OwnFilesStage {
    async fn reload_settings(&self) {
        let (folders, in_force) = (self.folders.clone(), self.view.borrow().settings.clone());
        let settings = self.lookout.worker.run(move || in_force.reload(&folders)).await;
        (self.found)(Finding::Settings(Arc::new(settings)));
    }
}
