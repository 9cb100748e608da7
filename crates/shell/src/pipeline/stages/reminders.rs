//! Turns snapshots into alerts and retractions, and keeps what the user has done about them.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use aggregator::{Key, Responses, Session, Snapshot};
use anyhow::Result;
use notifier::{Ledger, Notice, Pause, Queue};
use tokio::sync::{broadcast, oneshot, watch};
use watcher::{Now, Steady};

use super::archive::Archive;
use crate::pipeline::actor::{Kept, Lent, Stage, Task};
use crate::pipeline::address::{Address, Outlet};
use crate::pipeline::rim::{Eventually, Rim};
use crate::pipeline::view::View;
use crate::storage::settings::Settings;

/// How soon a held alert notices that the user has left the pane.
const PRESENCE_CHECK: Duration = Duration::from_secs(1);

pub enum ToReminders {
    Tick,
    Configure(Arc<Settings>),
    Snapshot(Arc<Snapshot>),
    /// The reply comes when it is stored.
    Respond(Response, oneshot::Sender<Result<()>>),
    Presence(Key, bool),
    /// The state file has changed.
    Reload,
}

#[derive(Clone)]
pub enum Response {
    Acknowledge(Vec<Key>),
    Snooze(Key),
    Pause(Option<Duration>),
    Resume,
}

#[derive(Clone)]
pub struct Setup {
    pub myself: Address<ToReminders>,
    /// Any other pipeline stores only what the user tells it to.
    pub is_resident: bool,
    pub memory: Kept<Memory>,
    pub archive: Archive,
    pub responses: Outlet<Responses>,
    pub view: watch::Sender<View>,
    pub notices: broadcast::Sender<Box<Notice>>,
    pub rim: Arc<dyn Rim>,
    /// Has a provider's files and processes looked at now. Any change is sent here before it completes.
    #[expect(dead_code)]
    pub look_again: Arc<dyn Fn(Provider) -> Eventually<()> + Send + Sync>,
}

/// What outlives a crash, so that one repeats no alert and loses none.
#[derive(Default)]
pub struct Memory {
    queue: Queue,
    /// Taken from the queue, and not yet sent.
    unsent: Vec<Notice>,
}

pub struct RemindersStage {
    given: Setup,
    memory: Lent<Memory>,
    /// For each handoff that is still to alert, the task that looks where the user is.
    lookouts: BTreeMap<Key, Task>,
    /// The ledger as the archive was last given it.
    archived: Ledger,
}

impl Stage for RemindersStage {
    type Message = ToReminders;
    type Setup = Setup;
    const TICK: ToReminders = ToReminders::Tick;

    async fn start(given: Setup) -> Self {
        let memory = given.memory.clone().lock_owned().await;
        let mut stage =
            RemindersStage { given, memory, lookouts: BTreeMap::new(), archived: Ledger::default() };
        stage.reload().await;
        stage
    }

    async fn handle(&mut self, message: ToReminders, now: Now) {
        let queue = &mut self.memory.queue;
        match message {
            ToReminders::Tick => {}
            ToReminders::Configure(settings) => queue.configure(settings.alerts.clone()),
            ToReminders::Snapshot(snapshot) => queue.reconcile(&snapshot, now),
            ToReminders::Presence(key, is_there) => queue.set_presence(&key, is_there),
            ToReminders::Respond(response, reply) => drop(reply.send(self.respond(response, now).await)),
            ToReminders::Reload => self.reload().await,
        }
    }

    async fn advance(&mut self, now: Now) -> Option<Steady> {
        self.announce(now);
        if self.given.is_resident && self.archived != *self.memory.queue.ledger() {
            self.save().await.ok();
        }
        self.look_out();
        self.memory.queue.deadline(now)
    }
}

impl RemindersStage {
    async fn respond(&mut self, response: Response, now: Now) -> Result<()> {
        let queue = &mut self.memory.queue;
        match response {
            Response::Acknowledge(keys) => queue.acknowledge(&keys),
            Response::Snooze(key) => queue.snooze(&key, now),
            Response::Pause(length) => {
                let until = length.and_then(|length| now.wall.checked_add(length).ok());
                queue.set_pause(Some(Pause { until, screen_only: false }));
            }
            Response::Resume => queue.set_pause(None),
        }
        // The screen does not wait for the disk, and a `status` which follows the reply shows it.
        self.announce(now);
        self.save().await.inspect(|()| self.given.archive.forget_damage())
    }

    fn announce(&mut self, now: Now) {
        let Memory { queue, unsent } = &mut *self.memory;
        unsent.extend(queue.advance(now));
        self.given.rim.crash_point();
        for notice in mem::take(unsent) {
            match &notice {
                Notice::Alert(alert) => tracing::info!("alert {:?}: {}", alert.key.as_str(), alert.kind),
                Notice::Retract(retraction) => {
                    tracing::info!("retract {:?}: {}", retraction.key.as_str(), retraction.why)
                }
            }
            self.given.notices.send(notice.into()).ok();
        }
        let shown = queue.shown();
        if *self.given.view.borrow().alerts != *shown {
            self.given.view.send_modify(|view| view.alerts = shown.into());
        }
        self.given.responses.send(queue.responses());
    }

    async fn reload(&mut self) {
        if let Some(ledger) = self.given.archive.load(self.given.is_resident).await {
            self.memory.queue.restore(ledger);
        }
    }

    async fn save(&mut self) -> Result<()> {
        self.archived = self.memory.queue.ledger().clone();
        self.given.archive.save(self.archived.clone()).await
    }

    fn look_out(&mut self) {
        let (Setup { myself, rim, .. }, queue) = (&self.given, &self.memory.queue);
        self.lookouts.retain(|key, _| queue.confirming().any(|(confirming, _)| confirming == key));
        for (key, session) in queue.confirming() {
            let start = || Task::spawn(look_out(rim.clone(), myself.clone(), key.clone(), session.clone()));
            self.lookouts.entry(key.clone()).or_insert_with(start);
        }
    }
}

async fn look_out(rim: Arc<dyn Rim>, reminders: Address<ToReminders>, key: Key, session: Arc<Session>) {
    while rim.user_is_at(session.clone()).await {
        reminders.send(ToReminders::Presence(key.clone(), true));
        tokio::time::sleep(PRESENCE_CHECK).await;
    }
    reminders.send(ToReminders::Presence(key, false));
}
