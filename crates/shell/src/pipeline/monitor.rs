//! The handle through which everything outside the pipeline sees and steers it.

use std::sync::Arc;
use std::time::Duration;

use aggregator::{Key, Snapshot};
use anyhow::Result;
use notifier::Alert;
use tokio::sync::watch;

use crate::folders::Folders;
use crate::settings::Settings;

/// Everything that a surface shows, whole, so that it can reconcile instead of following events.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub snapshot: Arc<Snapshot>,
    /// The alerts to show, in the order of the queue. Snoozed ones are absent, and all during a pause.
    pub alerts: Arc<[Alert]>,
    pub settings: Arc<Settings>,
}

#[derive(Clone)]
pub struct Monitor {
    view: watch::Receiver<View>,
    folders: Folders,
}

#[allow(unused_variables)]
impl Monitor {
    pub fn view(&self) -> watch::Receiver<View> {
        self.view.clone()
    }
    pub fn folders(&self) -> &Folders {
        &self.folders
    }
    /// Returns once the acknowledgement is stored.
    pub async fn acknowledge(&self, keys: Vec<Key>) -> Result<()> {
        Ok(())
    }
    pub fn snooze(&self, key: Key) {}
    /// Silences alerts for `duration`, or until they are resumed.
    pub async fn pause(&self, duration: Option<Duration>) -> Result<()> {
        Ok(())
    }
    pub async fn resume(&self) -> Result<()> {
        Ok(())
    }
}
