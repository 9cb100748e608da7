//! The handle through which everything outside the pipeline sees and steers it.

use std::sync::Arc;
use std::time::Duration;

use aggregator::{Board, Key, SCHEMA, Snapshot};
use anyhow::{Result, bail};
use notifier::Alert;
use ractor::{Actor, ActorRef};
use tokio::sync::{oneshot, watch};

use super::events::Events;
use super::rim::Rim;
use super::stages::{Response, ToAggregator, ToReminders};
use super::supervisor::{Order, Supervisor};
use super::wiring::{Mode, Wiring};
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;

/// A request that meets an actor while it restarts is repeated this often, this far apart.
const ATTEMPTS: usize = 20;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Monitor {
    wiring: Arc<Wiring>,
    supervisor: ActorRef<Order>,
}

/// Everything that a surface shows, whole, so that it can reconcile instead of following events.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub snapshot: Arc<Snapshot>,
    /// The alerts to show, in the order of the queue. Snoozed ones are absent, and all during a pause.
    pub alerts: Arc<[Alert]>,
    pub settings: Arc<Settings>,
}

impl Monitor {
    /// Returns when the first snapshot is there.
    pub async fn start(
        mode: Mode,
        folders: Folders,
        settings: Settings,
        rim: Arc<dyn Rim>,
    ) -> Result<Monitor> {
        let wiring = Arc::new(Wiring::new(mode, folders, settings, rim));
        let (supervisor, _) = Actor::spawn(None, Supervisor(wiring.clone()), ()).await?;
        wiring.view.subscribe().wait_for(View::is_ready).await?;
        Ok(Monitor { wiring, supervisor })
    }

    /// Ends every actor where it stands. There is nothing to save, since all is stored as it changes.
    pub async fn stop(&self) {
        self.supervisor.kill_and_wait(None).await.ok();
    }

    pub fn view(&self) -> watch::Receiver<View> {
        self.wiring.view.subscribe()
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.wiring.view.borrow().snapshot.clone()
    }

    /// Begins with the present snapshot.
    pub fn events(&self) -> Events {
        Events::new(&self.wiring)
    }

    pub fn folders(&self) -> &Folders {
        &self.wiring.folders
    }

    /// Returns once the acknowledgement is stored.
    pub async fn acknowledge(&self, keys: Vec<Key>) -> Result<()> {
        self.respond(Response::Acknowledge(keys)).await
    }

    pub fn snooze(&self, key: Key) {
        self.wiring.reminders.send(ToReminders::Snooze(key));
    }

    /// Silences alerts for `duration`, or until they are resumed.
    pub async fn pause(&self, duration: Option<Duration>) -> Result<()> {
        self.respond(Response::Pause(duration)).await
    }

    pub async fn resume(&self) -> Result<()> {
        self.respond(Response::Resume).await
    }

    /// Asks the aggregator for what a snapshot leaves out.
    pub async fn inspect<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Board) -> T + Clone + Send + 'static,
    ) -> Result<T> {
        call(|reply| {
            let question = question.clone();
            self.wiring
                .aggregator
                .send(ToAggregator::Inspect(Box::new(|board| drop(reply.send(question(board))))));
        })
        .await
    }

    async fn respond(&self, response: Response) -> Result<()> {
        call(|reply| self.wiring.reminders.send(ToReminders::Respond(response.clone(), reply))).await?
    }
}

async fn call<T>(send: impl Fn(oneshot::Sender<T>)) -> Result<T> {
    for _ in 0..ATTEMPTS {
        let (reply, answer) = oneshot::channel();
        send(reply);
        match answer.await {
            Ok(answer) => return Ok(answer),
            Err(_) => tokio::time::sleep(BETWEEN_ATTEMPTS).await,
        }
    }
    bail!("a part of the monitor is down; see `yourturn doctor`")
}

impl View {
    pub(super) fn is_ready(&self) -> bool {
        self.snapshot.schema == SCHEMA
    }
}
