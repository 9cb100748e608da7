//! What must outlive a restart.
//!
//! Alerted keys need not: whatever stands at the start is backlog, which never alerts.

use std::collections::BTreeMap;
use std::time::Duration;

use aggregator::{Key, Pause};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use watcher::elapsed;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    /// Each with the time at which its handoff ended, if it has.
    pub acknowledged: BTreeMap<Key, Option<Timestamp>>,
    pub pause: Option<Pause>,
}

/// Notes when each key's handoff ends, and drops the key `remember` later.
pub(crate) fn expire(
    keys: &mut BTreeMap<Key, Option<Timestamp>>,
    stands: impl Fn(&Key) -> bool,
    remember: Duration,
    now: Timestamp,
) {
    keys.retain(|key, ended| {
        *ended = if stands(key) { None } else { ended.or(Some(now)) };
        ended.is_none_or(|ended| elapsed(ended, now) < remember)
    });
}
