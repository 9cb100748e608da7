use std::sync::Arc;

use adapters::{Provider, Report};
use aggregator::{Board, Host, Responses, SCHEMA, Session, Snapshot, Status};
use watcher::{Now, Steady};

use super::{ToParser, ToReminders, ToRemote};
use crate::pipeline::actor::Stage;
use crate::pipeline::part::Part;
use crate::pipeline::wiring::Wiring;

pub(crate) enum ToAggregator {
    Report(Report),
    /// Another machine's snapshot, or None when its link is lost.
    Relay(Host, Option<Arc<Snapshot>>),
    Respond(Responses),
    /// The settings or the problems have changed.
    Refresh,
    /// A question that changes nothing.
    Inspect(Box<dyn FnOnce(&Board) + Send>),
}

pub(super) struct AggregatorStage(Arc<Wiring>);

impl AggregatorStage {
    pub(super) fn start(wiring: Arc<Wiring>) -> AggregatorStage {
        wiring.reminders.send(ToReminders::Refresh);
        wiring.remotes.lock().values().for_each(|remote| remote.send(ToRemote::Resend));
        let stage = AggregatorStage(wiring);
        stage.refresh();
        stage
    }

    fn refresh(&self) {
        let (settings, mut board) = (self.0.settings(), self.0.board.lock());
        let hosts: Vec<Host> = settings.remote.iter().map(|remote| remote.name.clone()).collect();
        board.configure(
            settings.ageing,
            settings.sessions.clone(),
            if self.0.mode.runs_on() { &hosts } else { &[] },
        );
        board.set_problems(self.0.problems());
        if self.0.is_down(Part::Reminders) {
            board.respond(self.0.queue.lock().0.responses());
        }
        for &provider in Provider::ALL {
            if self.0.is_down(Part::Watcher(provider)) || self.0.is_down(Part::Parser(provider)) {
                board.excuse(provider);
            } else {
                self.0.parsers[&provider].send(ToParser::Resend);
            }
        }
    }
}

impl Stage for AggregatorStage {
    type Message = ToAggregator;

    fn handle(&mut self, message: ToAggregator, now: Now) {
        let board = &self.0.board;
        match message {
            ToAggregator::Report(report) => board.lock().report(report, now),
            ToAggregator::Relay(host, snapshot) => board.lock().relay(&host, snapshot.as_deref(), now),
            ToAggregator::Respond(responses) => board.lock().respond(responses),
            ToAggregator::Refresh => self.refresh(),
            ToAggregator::Inspect(inspect) => inspect(&board.lock()),
        }
    }

    fn advance(&mut self, now: Now) -> Option<Steady> {
        let mut board = self.0.board.lock();
        publish(&self.0, board.snapshot(now)?);
        board.deadline()
    }
}

pub(crate) fn publish_only_problems(wiring: &Wiring) {
    let providers = Provider::ALL.iter().map(|&provider| (provider, Status::default())).collect();
    publish(
        wiring,
        Snapshot { schema: SCHEMA, providers, problems: wiring.problems(), ..Snapshot::default() },
    );
}

fn publish(wiring: &Wiring, snapshot: Snapshot) {
    let before = wiring.view.borrow().snapshot.clone();
    if *before == snapshot {
        return;
    }
    for session in &snapshot.sessions {
        let Session { provider, id, state, key, rule, .. } = &**session;
        if before.find(&session.thread()).is_none_or(|old| (&old.state, &old.key) != (state, key)) {
            tracing::info!("{provider} {:?} is {state} by rule {rule}", id.as_str());
        }
    }
    let snapshot = Arc::new(snapshot);
    wiring.reminders.send(ToReminders::Snapshot(snapshot.clone()));
    wiring.view.send_modify(|view| view.snapshot = snapshot);
}
