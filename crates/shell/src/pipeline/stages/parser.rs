use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use adapters::{Parser, Pid, Provider, Report};
use watcher::{Changes, Interest, Now, Steady};

use super::{ToAggregator, ToWatcher};
use crate::pipeline::actor::{Stage, Task};
use crate::pipeline::wiring::Wiring;

pub(crate) enum ToParser {
    Changes(Changes),
    ProcessEnded,
    Resend,
}

pub(super) struct ParserStage {
    wiring: Arc<Wiring>,
    provider: Provider,
    parser: Parser,
    /// None until a complete scan has been read, since a partial report would retract alerts.
    sent: Option<Report>,
    interest: Option<Interest>,
    /// Each live agent, with the task that waits for its end. Those without one are polled.
    exits: BTreeMap<Pid, Option<Task>>,
    next_poll: Steady,
}

impl ParserStage {
    pub(super) fn start(wiring: Arc<Wiring>, provider: Provider, is_restart: bool) -> ParserStage {
        let (horizon, now) = (wiring.settings().ageing.horizon(), wiring.now());
        let parser = Parser::new(provider, &wiring.places(provider), horizon, wiring.rim.processes(), now);
        if is_restart {
            wiring.watchers[&provider].send(ToWatcher::StartOver);
        }
        let (exits, next_poll) = (BTreeMap::new(), now.steady);
        ParserStage { wiring, provider, parser, sent: None, interest: None, exits, next_poll }
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, check_processes: bool, now: Now) {
        if check_processes {
            self.next_poll = now.steady + self.wiring.settings().watch.poll_gap();
        }
        let report = self.parser.update(changed, check_processes, now);
        if self.sent.as_ref() != Some(&report) {
            if self.sent.as_ref().is_none_or(|sent| {
                (sent.evidence.len(), &sent.tally) != (report.evidence.len(), &report.tally)
            }) {
                tracing::info!(
                    "following {} sessions; unused records: {:?}",
                    report.evidence.len(),
                    report.tally
                );
            }
            self.wiring.aggregator.send(ToAggregator::Report(report.clone()));
            if self.wiring.mode.runs_on() {
                self.await_exits(&report);
            }
            self.sent = Some(report);
        }
        let interest = self.parser.interest();
        if self.wiring.mode.runs_on() && self.interest.as_ref() != Some(&interest) {
            self.wiring.watchers[&self.provider].send(ToWatcher::Follow(interest.clone()));
            self.interest = Some(interest);
        }
    }

    fn await_exits(&mut self, report: &Report) {
        let pids: BTreeSet<Pid> =
            report.evidence.iter().filter_map(|evidence| evidence.owner.pid()).collect();
        self.exits.retain(|pid, _| pids.contains(pid));
        for pid in pids {
            self.exits.entry(pid).or_insert_with(|| {
                let (exit, myself) =
                    (self.wiring.rim.exit_of(pid)?, self.wiring.parsers[&self.provider].clone());
                Some(Task::spawn(async move {
                    exit.await;
                    myself.send(ToParser::ProcessEnded);
                }))
            });
        }
    }

    fn poll_deadline(&self) -> Option<Steady> {
        self.exits.values().any(Option::is_none).then_some(self.next_poll)
    }
}

impl Stage for ParserStage {
    type Message = ToParser;

    fn handle(&mut self, message: ToParser, now: Now) {
        match message {
            ToParser::Changes(changes) if changes.is_complete => {
                // The watcher may be a new one.
                self.interest = None;
                self.update(&changes.paths, true, now);
            }
            _ if self.sent.is_none() => {}
            ToParser::Changes(changes) => self.update(&changes.paths, changes.is_recovery, now),
            ToParser::ProcessEnded => self.update(&BTreeSet::new(), true, now),
            ToParser::Resend => self
                .sent
                .iter()
                .for_each(|report| self.wiring.aggregator.send(ToAggregator::Report(report.clone()))),
        }
    }

    fn advance(&mut self, now: Now) -> Option<Steady> {
        let is_due = |deadline: Option<Steady>| deadline.is_some_and(|deadline| deadline <= now.steady);
        if is_due(self.poll_deadline()) || is_due(self.parser.deadline()) {
            self.update(&BTreeSet::new(), is_due(self.poll_deadline()), now);
        }
        self.parser.deadline().into_iter().chain(self.poll_deadline()).min()
    }
}
