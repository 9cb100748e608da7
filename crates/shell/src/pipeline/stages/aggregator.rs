//! Joins every report into one snapshot.

use std::sync::Arc;

use adapters::{Provider, Report};
use aggregator::{Board, Host, Relay, Responses, SCHEMA, Session, Snapshot, Status};
use tokio::sync::{oneshot, watch};
use watcher::{Now, Steady};

use crate::pipeline::actor::{Kept, Lent, Stage};
use crate::pipeline::address::Outlet;
use crate::pipeline::view::View;
use crate::storage::settings::Settings;

pub enum ToAggregator {
    Tick,
    Configure(Arc<Settings>),
    Problems(Vec<String>),
    /// None for a provider that is not installed, or cannot be read.
    Report(Provider, Option<Arc<Report>>),
    Relay(Host, Relay),
    Respond(Responses),
    /// The reply says that all that was sent before has been published.
    CatchUp(oneshot::Sender<()>),
    /// A question that changes nothing.
    Inspect(Box<dyn FnOnce(&Board) + Send>),
}

#[derive(Clone)]
pub struct Setup {
    pub board: Kept<Board>,
    pub publisher: Publisher,
    pub has_remotes: bool,
}

/// Gives each new snapshot to the reminders and to the surfaces.
#[derive(Clone)]
pub struct Publisher {
    view: watch::Sender<View>,
    reminders: Outlet<Arc<Snapshot>>,
}

pub struct AggregatorStage {
    board: Lent<Board>,
    publisher: Publisher,
    has_remotes: bool,
}

impl Stage for AggregatorStage {
    type Message = ToAggregator;
    type Setup = Setup;
    const TICK: ToAggregator = ToAggregator::Tick;

    async fn start(Setup { board, publisher, has_remotes }: Setup) -> Self {
        AggregatorStage { board: board.lock_owned().await, publisher, has_remotes }
    }

    async fn handle(&mut self, message: ToAggregator, now: Now) {
        match message {
            ToAggregator::Tick => {}
            ToAggregator::Configure(settings) => {
                let remotes = settings.remote.iter().filter(|_| self.has_remotes);
                let hosts: Vec<Host> = remotes.map(|remote| remote.name.clone()).collect();
                self.board.configure(settings.ageing, settings.sessions.clone(), &hosts);
            }
            ToAggregator::Problems(problems) => self.board.set_problems(problems),
            ToAggregator::Report(_, Some(report)) => self.board.report(Arc::unwrap_or_clone(report), now),
            ToAggregator::Report(provider, None) => self.board.excuse(provider),
            ToAggregator::Relay(host, relay) => self.board.relay(&host, &relay, now),
            ToAggregator::Respond(responses) => self.board.respond(responses),
            ToAggregator::CatchUp(reply) => _ = reply.send(()),
            ToAggregator::Inspect(inspect) => inspect(&self.board),
        }
    }

    async fn advance(&mut self, now: Now) -> Option<Steady> {
        self.publisher.publish(self.board.snapshot(now)?);
        self.board.deadline()
    }
}

impl Publisher {
    pub fn new(view: watch::Sender<View>, reminders: Outlet<Arc<Snapshot>>) -> Publisher {
        Publisher { view, reminders }
    }

    /// Replaces all that is shown with these problems.
    pub fn publish_only(&self, problems: Vec<String>) {
        let listed = Provider::ALL.iter().filter(|provider| provider.is_always_listed());
        let providers = listed.map(|&provider| (provider, Status::default())).collect();
        self.publish(Snapshot { schema: SCHEMA, providers, problems, ..Snapshot::default() });
    }

    fn publish(&self, snapshot: Snapshot) {
        let before = self.view.borrow().snapshot.clone();
        if *before == snapshot {
            return;
        }
        // Another machine keeps its own log.
        for session in snapshot.sessions.iter().filter(|session| session.host.is_none()) {
            let Session { provider, id, state, key, rule, .. } = &**session;
            if before.find(&session.thread()).is_none_or(|old| (&old.state, &old.key) != (state, key)) {
                tracing::info!("{provider} {:?} is {state} by rule {rule}", id.as_str());
            }
        }
        let snapshot = Arc::new(snapshot);
        self.reminders.send(snapshot.clone());
        self.view.send_modify(|view| view.snapshot = snapshot);
    }
}
