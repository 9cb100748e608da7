//! What the user has done, which must outlive a restart.
//!
//! Alerted keys need not: whatever stands at the start is backlog, which never alerts.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use aggregator::{Key, Pause, Thread};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use watcher::elapsed;

use crate::policy::Policy;

/// Nothing says that a session will never be resumed, so the oldest mute gives way instead.
const MOST_MUTED: usize = 200;

/// What the user can do about alerts, from any surface.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    /// Marks handoffs as seen.
    Acknowledge(Vec<Key>),
    /// Marks them as unseen again. With no key, those that were acknowledged last.
    Undo(Vec<Key>),
    /// Without a duration, for as long as the settings say.
    Snooze(Key, Option<Duration>),
    Mute(Thread),
    Unmute(Thread),
    /// Without a length, until [`Response::Resume`].
    Pause {
        length: Option<Duration>,
        screen_only: bool,
    },
    Resume,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    /// Each with the time at which its handoff ended, if it has.
    pub acknowledged: BTreeMap<Key, Option<Timestamp>>,
    pub pause: Option<Pause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub last_acknowledged: Vec<Key>,
    /// Each with the end of its snooze.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub snoozed: BTreeMap<Key, Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub muted: Vec<Thread>,
}

impl Ledger {
    pub(crate) fn apply(&mut self, response: Response, policy: &Policy, now: Timestamp) {
        let after = |length: Duration| now.checked_add(length).ok();
        match response {
            Response::Acknowledge(mut keys) => {
                self.snoozed.retain(|key, _| !keys.contains(key));
                keys.retain(|key| self.acknowledged.insert(key.clone(), None).is_none());
                if !keys.is_empty() {
                    self.last_acknowledged = keys;
                }
            }
            Response::Undo(keys) => {
                let keys = if keys.is_empty() { mem::take(&mut self.last_acknowledged) } else { keys };
                self.acknowledged.retain(|key, _| !keys.contains(key));
            }
            Response::Snooze(key, length) => {
                // What comes back later is to be seen afresh.
                self.acknowledged.remove(&key);
                self.snoozed.insert(key, after(length.unwrap_or(policy.snooze)).unwrap_or(Timestamp::MAX));
            }
            Response::Mute(thread) if self.muted.contains(&thread) => {}
            Response::Mute(thread) => {
                self.muted.drain(..self.muted.len().saturating_sub(MOST_MUTED - 1));
                self.muted.push(thread);
            }
            Response::Unmute(thread) => {
                self.muted.retain(|muted| (muted.provider, &muted.id) != (thread.provider, &thread.id))
            }
            Response::Pause { length, screen_only } => {
                self.pause = Some(Pause { until: length.and_then(after), screen_only });
            }
            Response::Resume => self.pause = None,
        }
    }

    /// Ends the pause and the snoozes whose time is up.
    pub(crate) fn lapse(&mut self, now: Timestamp) {
        self.pause.take_if(|pause| pause.until.is_some_and(|until| until <= now));
        self.snoozed.retain(|_, until| now < *until);
    }

    pub(crate) fn next_lapse(&self) -> Option<Timestamp> {
        self.snoozed.values().copied().chain(self.pause.and_then(|pause| pause.until)).min()
    }

    /// Notes when each acknowledged handoff ends, and forgets it `remember` later.
    pub(crate) fn forget(&mut self, stands: impl Fn(&Key) -> bool, remember: Duration, now: Timestamp) {
        self.acknowledged.retain(|key, ended| {
            *ended = if stands(key) { None } else { ended.or(Some(now)) };
            ended.is_none_or(|ended| elapsed(ended, now) < remember)
        });
        self.last_acknowledged.retain(|key| self.acknowledged.contains_key(key));
    }
}
