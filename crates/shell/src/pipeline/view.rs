use std::sync::Arc;

use aggregator::{SCHEMA, Snapshot};
use notifier::Alert;

use crate::storage::settings::Settings;

/// Everything that a surface shows, whole, so that it can reconcile instead of following events.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub snapshot: Arc<Snapshot>,
    /// The alerts to show, in the order of the queue. Snoozed ones are absent, and all during a pause.
    pub alerts: Arc<[Alert]>,
    pub settings: Arc<Settings>,
}

impl View {
    pub(super) fn is_ready(&self) -> bool {
        self.snapshot.schema == SCHEMA
    }
}
