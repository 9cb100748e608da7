use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use aggregator::{Key, Session, Snapshot};
use anyhow::Result;
use notifier::{Ledger, Notice, Pause, Queue};
use tokio::sync::oneshot;
use watcher::{Now, Steady};

use super::ToAggregator;
use crate::pipeline::actor::{Stage, Task};
use crate::pipeline::wiring::{Mode, Topic, Wiring};
use crate::storage::state::Store;

/// How soon a held alert notices that the user has left the pane.
const PRESENCE_CHECK: Duration = Duration::from_secs(1);

pub(crate) enum ToReminders {
    Snapshot(Arc<Snapshot>),
    /// The reply comes when it is stored.
    Respond(Response, oneshot::Sender<Result<()>>),
    Snooze(Key),
    Presence(Key, bool),
    /// The settings or the stored state have changed, or the aggregator is a new one.
    Refresh,
}

#[derive(Clone)]
pub(crate) enum Response {
    Acknowledge(Vec<Key>),
    Pause(Option<Duration>),
    Resume,
}

pub(super) struct RemindersStage {
    wiring: Arc<Wiring>,
    /// For each handoff that is still to alert, the task that looks where the user is.
    lookouts: BTreeMap<Key, Task>,
    /// The ledger as the aggregator and the store were last given it.
    shared: Option<Ledger>,
}

impl RemindersStage {
    pub(super) fn start(wiring: Arc<Wiring>) -> RemindersStage {
        let mut stage = RemindersStage { wiring: wiring.clone(), lookouts: BTreeMap::new(), shared: None };
        stage.handle(ToReminders::Refresh, wiring.now());
        let view = wiring.view.borrow().clone();
        if view.is_ready() {
            stage.handle(ToReminders::Snapshot(view.snapshot), wiring.now());
        }
        stage
    }

    fn save(&self, queue: &Queue, store: &mut Store) -> Result<()> {
        let saved = store.save(queue.ledger());
        let problem = saved
            .as_ref()
            .err()
            .map(|error| format!("Acknowledgements will not survive a restart: {error:#}"));
        self.wiring.set_problem(Topic::Saving, problem);
        saved
    }

    fn look_out(&mut self, queue: &Queue) {
        self.lookouts.retain(|key, _| queue.confirming().any(|(confirming, _)| confirming == key));
        for (key, session) in queue.confirming() {
            let start = || Task::spawn(look_out(self.wiring.clone(), key.clone(), session.clone()));
            self.lookouts.entry(key.clone()).or_insert_with(start);
        }
    }
}

impl Stage for RemindersStage {
    type Message = ToReminders;

    fn handle(&mut self, message: ToReminders, now: Now) {
        let (queue, store) = &mut *self.wiring.queue.lock();
        match message {
            ToReminders::Snapshot(snapshot) => queue.reconcile(&snapshot, now),
            ToReminders::Snooze(key) => queue.snooze(&key, now),
            ToReminders::Presence(key, is_there) => queue.set_presence(&key, is_there),
            ToReminders::Respond(response, reply) => {
                match response {
                    Response::Acknowledge(keys) => queue.acknowledge(&keys),
                    Response::Pause(length) => {
                        queue.set_pause(Some(Pause {
                            until: length.and_then(|length| now.wall.checked_add(length).ok()),
                            screen_only: false,
                        }));
                    }
                    Response::Resume => queue.set_pause(None),
                }
                // So that a `status` which follows the reply shows it.
                self.wiring.aggregator.send(ToAggregator::Respond(queue.responses()));
                let saved = self.save(queue, store);
                if saved.is_ok() {
                    // Otherwise a file that was once corrupt would be a problem for as long as we run.
                    self.wiring.set_problem(Topic::Loading, None);
                }
                reply.send(saved).ok();
            }
            ToReminders::Refresh => {
                queue.configure(self.wiring.settings().alerts.clone());
                match store.load(self.wiring.mode == Mode::Resident) {
                    Ok(ledger) => ledger.into_iter().for_each(|ledger| queue.restore(ledger)),
                    Err(error) => self.wiring.set_problem(Topic::Loading, Some(format!("{error:#}"))),
                }
                self.shared = None;
            }
        }
    }

    fn advance(&mut self, now: Now) -> Option<Steady> {
        let wiring = self.wiring.clone();
        let (queue, store) = &mut *wiring.queue.lock();
        for notice in queue.advance(now) {
            match &notice {
                Notice::Alert(alert) => tracing::info!("alert {:?}: {}", alert.key.as_str(), alert.kind),
                Notice::Retract(retraction) => {
                    tracing::info!("retract {:?}: {}", retraction.key.as_str(), retraction.why)
                }
            }
            wiring.notices.send(notice.into()).ok();
        }
        let shown = queue.shown();
        if *wiring.view.borrow().alerts != *shown {
            wiring.view.send_modify(|view| view.alerts = shown.into());
        }
        if self.shared.as_ref() != Some(queue.ledger()) {
            self.shared = Some(queue.ledger().clone());
            wiring.aggregator.send(ToAggregator::Respond(queue.responses()));
            if wiring.mode == Mode::Resident {
                self.save(queue, store).ok();
            }
        }
        self.look_out(queue);
        queue.deadline(now)
    }
}

async fn look_out(wiring: Arc<Wiring>, key: Key, session: Arc<Session>) {
    while wiring.rim.user_is_at(session.clone()).await {
        wiring.reminders.send(ToReminders::Presence(key.clone(), true));
        tokio::time::sleep(PRESENCE_CHECK).await;
    }
    wiring.reminders.send(ToReminders::Presence(key, false));
}
