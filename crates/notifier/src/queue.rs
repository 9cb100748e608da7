//! The reminder queue. It is given whole snapshots and reconciles, so a lost one loses nothing.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use aggregator::{Key, Pause, Responses, Rule, Session, Snapshot};
use jiff::Timestamp;
use watcher::{Now, Steady, elapsed};

use crate::alert::{Alert, Notice, Retraction, Why};
use crate::ledger::{self, Ledger};
use crate::policy::Policy;

/// How long an alert waits to learn where the user is. AppleScript can take a second to say.
const SLOWEST_LOOK: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Queue {
    policy: Policy,
    ledger: Ledger,
    /// The keys that have had their one chance to alert, with the time at which each handoff ended.
    spent: BTreeMap<Key, Option<Timestamp>>,
    /// The keys in the latest snapshot. None before the first.
    standing: Option<Vec<Key>>,
    reminders: Vec<Reminder>,
    outbox: Vec<Notice>,
}

struct Reminder {
    key: Key,
    session: Arc<Session>,
    stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// `user_is_there` is None until the first look has an answer.
    Confirming {
        since: Steady,
        user_is_there: Option<bool>,
    },
    Alerted,
    Snoozed {
        until: Steady,
    },
}

impl Queue {
    pub fn configure(&mut self, policy: Policy) {
        self.policy = policy;
    }

    /// Takes what was stored, by an earlier run or by a command run beside this one.
    pub fn restore(&mut self, ledger: Ledger) {
        self.ledger = ledger;
        self.withdraw_acknowledged();
    }

    pub fn reconcile(&mut self, snapshot: &Snapshot, now: Now) {
        let keyed =
            snapshot.sessions.iter().filter_map(|session| Some((session.key.clone()?, session.clone())));
        let standing: BTreeMap<Key, Arc<Session>> = keyed.collect();
        self.withdraw(|reminder| match standing.get(&reminder.key) {
            Some(session) => session.acknowledged.then_some(Why::Acknowledged),
            None => Some(why_it_ended(&reminder.session, snapshot)),
        });
        for reminder in &mut self.reminders {
            reminder.session = standing[&reminder.key].clone();
        }
        for session in &snapshot.sessions {
            let Some(key) = session.key.clone().filter(|key| !self.knows(key)) else { continue };
            if session.backlog || session.acknowledged || !self.policy.wants(session) {
                self.spent.insert(key, None);
            } else {
                let stage = Stage::Confirming { since: now.steady, user_is_there: None };
                self.reminders.push(Reminder { key, session: session.clone(), stage });
            }
        }
        let has_changed = self.standing.as_ref().is_none_or(|before| !before.iter().eq(standing.keys()));
        if has_changed {
            for keys in [&mut self.spent, &mut self.ledger.acknowledged] {
                ledger::expire(keys, |key| standing.contains_key(key), self.policy.remember, now.wall);
            }
            self.standing = Some(standing.into_keys().collect());
        }
    }

    /// Lets time pass, and returns what there is to announce since the last call.
    pub fn advance(&mut self, now: Now) -> Vec<Notice> {
        self.ledger.pause.take_if(|pause| pause.until.is_some_and(|until| until <= now.wall));
        let is_due = |queue: &Queue, reminder: &Reminder| {
            queue.due(reminder.stage).is_some_and(|due| due <= now.steady)
        };
        while let Some(index) = self.reminders.iter().position(|reminder| is_due(self, reminder)) {
            let Reminder { key, session, stage } = self.reminders.remove(index);
            if matches!(stage, Stage::Confirming { .. }) {
                self.spent.insert(key.clone(), None);
                let alert = Alert::new(key.clone(), &session, self.policy.details);
                self.outbox.push(Notice::Alert(Alert { excerpt: None, ..alert }));
            }
            // It joins behind those on screen, even if it arose before them.
            self.reminders.push(Reminder { key, session, stage: Stage::Alerted });
        }
        mem::take(&mut self.outbox)
    }

    pub fn deadline(&self, now: Now) -> Option<Steady> {
        let until = self.ledger.pause.and_then(|pause| pause.until);
        let pause_left = until.map(|until| elapsed(now.wall, until));
        let dues = self.reminders.iter().filter_map(|reminder| self.due(reminder.stage));
        // A pause ends by the wall clock, which sleep moves, so that is looked at each minute.
        dues.chain(pause_left.map(|left| now.steady + left.min(Duration::from_mins(1)))).min()
    }

    pub fn acknowledge(&mut self, keys: &[Key]) {
        self.ledger.acknowledged.extend(keys.iter().map(|key| (key.clone(), None)));
        self.withdraw_acknowledged();
    }

    pub fn snooze(&mut self, key: &Key, now: Now) {
        if let Some(reminder) = self
            .reminders
            .iter_mut()
            .find(|reminder| reminder.key == *key && reminder.stage == Stage::Alerted)
        {
            reminder.stage = Stage::Snoozed { until: now.steady + self.policy.snooze };
        }
    }

    pub fn set_pause(&mut self, pause: Option<Pause>) {
        self.ledger.pause = pause;
    }

    /// Says whether the user is provably in the pane of a handoff that is still to alert.
    pub fn set_presence(&mut self, key: &Key, is_there: bool) {
        for reminder in self.reminders.iter_mut().filter(|reminder| reminder.key == *key) {
            if let Stage::Confirming { user_is_there, .. } = &mut reminder.stage {
                *user_is_there = Some(is_there);
            }
        }
    }

    /// The handoffs that are still to alert, for which it matters where the user is.
    pub fn confirming(&self) -> impl Iterator<Item = (&Key, &Arc<Session>)> {
        let confirming =
            self.reminders.iter().filter(|reminder| matches!(reminder.stage, Stage::Confirming { .. }));
        confirming.map(|reminder| (&reminder.key, &reminder.session))
    }

    /// The alerts to have on screen, the visible one first.
    pub fn shown(&self) -> Vec<Alert> {
        let shown = self
            .reminders
            .iter()
            .filter(|reminder| reminder.stage == Stage::Alerted && self.ledger.pause.is_none());
        shown
            .map(|reminder| Alert::new(reminder.key.clone(), &reminder.session, self.policy.details))
            .collect()
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn responses(&self) -> Responses {
        Responses {
            acknowledged: self.ledger.acknowledged.keys().cloned().collect(),
            pause: self.ledger.pause,
            ..Responses::default()
        }
    }

    fn knows(&self, key: &Key) -> bool {
        self.spent.contains_key(key)
            || self.ledger.acknowledged.contains_key(key)
            || self.reminders.iter().any(|reminder| reminder.key == *key)
    }

    fn due(&self, stage: Stage) -> Option<Steady> {
        match stage {
            Stage::Confirming { .. } if self.ledger.pause.is_some() => None,
            Stage::Confirming { since, user_is_there: None } => {
                Some(since + SLOWEST_LOOK.max(self.policy.confirm))
            }
            Stage::Confirming { since, user_is_there: Some(false) } => Some(since + self.policy.confirm),
            Stage::Confirming { since, user_is_there: Some(true) } => {
                Some(since + self.policy.hold_while_present.max(self.policy.confirm))
            }
            Stage::Snoozed { until } => Some(until),
            Stage::Alerted => None,
        }
    }

    fn withdraw_acknowledged(&mut self) {
        let acknowledged = self.responses().acknowledged;
        self.withdraw(|reminder| acknowledged.contains(&reminder.key).then_some(Why::Acknowledged));
    }

    fn withdraw(&mut self, why: impl Fn(&Reminder) -> Option<Why>) {
        self.reminders.retain(|reminder| {
            let Some(why) = why(reminder) else { return true };
            if !matches!(reminder.stage, Stage::Confirming { .. }) {
                self.outbox.push(Notice::Retract(Retraction { key: reminder.key.clone(), why }));
            }
            false
        });
    }
}

fn why_it_ended(before: &Session, snapshot: &Snapshot) -> Why {
    match snapshot.find(&before.thread()).map(|session| session.rule) {
        None | Some(Rule::Exited | Rule::Died) => Why::Ended,
        Some(Rule::Expired) => Why::Expired,
        Some(_) => Why::Answered,
    }
}
