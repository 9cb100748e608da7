//! Turns snapshots into alerts and retractions, and keeps what the user has done about them.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use aggregator::{Key, Responses, Snapshot};
use anyhow::Result;
use notifier::{Effects, Entry, Ledger, Notice, Presence, Queue, Response};
use tokio::sync::{broadcast, oneshot, watch};
use watcher::{Now, Steady};

use super::archive::Archive;
use crate::pipeline::actor::{Kept, Lent, Stage};
use crate::pipeline::address::{Address, Outlet};
use crate::pipeline::mode::Mode;
use crate::pipeline::rim::{Eventually, Rim};
use crate::pipeline::view::View;
use crate::storage::settings::Settings;

/// How often a ledger that could not be stored is tried again.
const SAVE_AGAIN_AFTER: Duration = Duration::from_secs(5);

pub enum ToReminders {
    Tick,
    Configure(Arc<Settings>),
    Snapshot(Arc<Snapshot>),
    /// The reply comes when it is stored.
    Respond(Response, oneshot::Sender<Result<()>>),
    /// Stores what could not be stored before.
    Save(oneshot::Sender<()>),
    /// The provider's files have been looked at, as was asked at that time.
    Looked(Provider, Steady),
    Presence(Vec<(Key, Presence)>),
    /// The state file has changed.
    Reload,
}

#[derive(Clone)]
pub struct Setup {
    pub myself: Address<ToReminders>,
    pub mode: Mode,
    pub memory: Kept<Memory>,
    pub archive: Archive,
    pub responses: Outlet<Responses>,
    pub view: watch::Sender<View>,
    pub notices: broadcast::Sender<Box<Notice>>,
    pub rim: Arc<dyn Rim>,
    /// Has a provider's files and processes looked at now. Any change is sent here before it completes.
    pub look_again: Arc<dyn Fn(Provider) -> Eventually<()> + Send + Sync>,
}

/// What outlives a crash, so that one repeats no alert and loses none.
#[derive(Default)]
pub struct Memory {
    queue: Queue,
    /// Taken from the queue, and not yet passed on.
    unsent: Vec<Notice>,
    unrecorded: Vec<Entry>,
    has_inherited: bool,
}

pub struct RemindersStage {
    given: Setup,
    memory: Lent<Memory>,
    /// The ledger as the archive was last given it.
    archived: Ledger,
    /// Set while the archive has failed to store it.
    save_again: Option<Steady>,
}

impl Stage for RemindersStage {
    type Message = ToReminders;
    type Setup = Setup;
    const TICK: ToReminders = ToReminders::Tick;

    async fn start(given: Setup) -> Self {
        let mut memory = given.memory.clone().lock_owned().await;
        memory.queue.ask_again();
        if given.mode == Mode::Resident && !mem::replace(&mut memory.has_inherited, true) {
            memory.queue.inherit(given.archive.standing().await);
        }
        let mut stage = RemindersStage { given, memory, archived: Ledger::default(), save_again: None };
        stage.reload().await;
        stage
    }

    async fn handle(&mut self, message: ToReminders, now: Now) {
        let queue = &mut self.memory.queue;
        match message {
            ToReminders::Tick => {}
            ToReminders::Configure(settings) => {
                queue.configure(settings.alerts.clone(), settings.commands.excerpts)
            }
            ToReminders::Snapshot(snapshot) => queue.reconcile(&snapshot, now),
            ToReminders::Looked(provider, asked) => queue.looked(provider, asked),
            ToReminders::Presence(answers) => {
                answers.iter().for_each(|(key, presence)| queue.set_presence(key, *presence, now))
            }
            ToReminders::Respond(response, reply) => {
                queue.respond(response, now);
                // The screen does not wait for the disk.
                self.announce(now);
                reply.send(self.save(now).await.inspect(|()| self.given.archive.forget_damage())).ok();
            }
            ToReminders::Save(done) => {
                self.save(now).await.ok();
                done.send(()).ok();
            }
            ToReminders::Reload => self.reload().await,
        }
    }

    async fn advance(&mut self, now: Now) -> Option<Steady> {
        self.announce(now);
        let (entries, keep) = (mem::take(&mut self.memory.unrecorded), self.memory.queue.policy().history);
        if self.given.mode == Mode::Resident {
            if !entries.is_empty() && !keep.is_zero() {
                self.given.archive.record(entries, keep).await;
            }
            if self.archived != *self.memory.queue.ledger() {
                self.save(now).await.ok();
            }
        }
        if self.save_again.is_some_and(|due| due <= now.steady) {
            self.save(now).await.ok();
        }
        self.memory.queue.deadline(now).into_iter().chain(self.save_again).min()
    }
}

impl RemindersStage {
    fn announce(&mut self, now: Now) {
        let Memory { queue, unsent, unrecorded, .. } = &mut *self.memory;
        let Effects { notices, entries, looks, questions } = queue.advance(now);
        unsent.extend(notices);
        unrecorded.extend(entries);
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

        for provider in looks {
            let look = (self.given.look_again)(provider);
            self.hear_later(look, move |()| ToReminders::Looked(provider, now.steady));
        }
        if !questions.is_empty() && self.given.mode.runs_on() {
            let (keys, sessions): (Vec<_>, _) = questions.into_iter().unzip();
            let answers = self.given.rim.presence(sessions);
            self.hear_later(answers, |answers| {
                ToReminders::Presence(keys.into_iter().zip(answers).collect())
            });
        }
    }

    fn hear_later<T: 'static>(
        &self,
        work: Eventually<T>,
        message: impl FnOnce(T) -> ToReminders + Send + 'static,
    ) {
        let myself = self.given.myself.clone();
        tokio::spawn(async move {
            let outcome = work.await;
            myself.send(message(outcome));
        });
    }

    async fn reload(&mut self) {
        if let Some(ledger) = self.given.archive.load(self.given.mode == Mode::Resident).await {
            self.memory.queue.restore(ledger);
        }
    }

    async fn save(&mut self, now: Now) -> Result<()> {
        self.archived = self.memory.queue.ledger().clone();
        let saved = self.given.archive.save(self.archived.clone()).await;
        self.save_again = saved.is_err().then(|| now.steady + SAVE_AGAIN_AFTER);
        saved
    }
}
