use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use adapters::{Parser, Pid, Provider, Report};
use watcher::{Changes, Interest, Now, Steady};

use super::{ToAggregator, ToWatcher};
use crate::pipeline::actor::{Stage, Task};
use crate::pipeline::wiring::Wiring;

/// Mere progress within a turn is passed on this often. Anything that can change a state goes at once.
const PROGRESS_GAP: Duration = Duration::from_millis(900);
/// While files keep changing a scan comes within this, and saves waking up for the progress alone.
const NEXT_SCAN: Duration = Duration::from_millis(100);

pub(crate) enum ToParser {
    Changes(Changes),
    ProcessEnded,
    Resend,
}

pub(super) struct ParserStage {
    wiring: Arc<Wiring>,
    provider: Provider,
    /// None until a complete scan has been read, since a partial report would retract alerts.
    sent: Option<Report>,
    interest: Option<Interest>,
    /// Files that have changed, but can show only progress.
    unread: BTreeSet<PathBuf>,
    /// Each live agent, with the task that waits for its end. Those without one are polled.
    exits: BTreeMap<Pid, Option<Task>>,
    next_poll: Steady,
    next_progress: Steady,
    next_look: Option<Steady>,
}

impl ParserStage {
    pub(super) fn start(wiring: Arc<Wiring>, provider: Provider, crashes: u32) -> ParserStage {
        // What the parser has seen come and go is worth keeping, unless it is what causes the crashes.
        if crashes != 1 {
            *wiring.kept_parsers[&provider].lock() = None;
        }
        if crashes > 0 {
            wiring.watchers[&provider].send(ToWatcher::StartOver);
        }
        ParserStage {
            wiring,
            provider,
            sent: None,
            interest: None,
            unread: BTreeSet::new(),
            exits: BTreeMap::new(),
            next_poll: Steady::START,
            next_progress: Steady::START,
            next_look: None,
        }
    }

    fn update(&mut self, mut changed: BTreeSet<PathBuf>, check_processes: bool, now: Now) {
        if check_processes {
            self.next_poll = now.steady + self.wiring.settings().watch.poll_gap();
        }
        let wiring = self.wiring.clone();
        let mut kept = wiring.kept_parsers[&self.provider].lock();
        let parser = kept.get_or_insert_with(|| {
            let horizon = wiring.settings().ageing.horizon();
            Parser::new(
                self.provider,
                &wiring.places(self.provider),
                horizon,
                wiring.rim.processes(),
                wiring.rim.panes(),
                now,
            )
        });
        parser.set_stall(wiring.settings().ageing.stall);
        let is_early = now.steady < self.next_progress;
        if is_early && !check_processes && !changed.is_empty() && parser.can_wait(&changed) {
            self.unread.extend(changed);
            return self.await_progress();
        }
        changed.append(&mut self.unread);
        let report = parser.update(&changed, check_processes, now);
        self.next_look = parser.deadline();
        match &self.sent {
            Some(sent) if *sent == report => {}
            Some(sent) if is_early && !report.reading.is_news_after(&sent.reading) => {
                return self.await_progress();
            }
            _ => self.send(report, now),
        }
        let interest = parser.interest();
        if self.wiring.mode.runs_on() && self.interest.as_ref() != Some(&interest) {
            self.wiring.watchers[&self.provider].send(ToWatcher::Follow(interest.clone()));
            self.interest = Some(interest);
        }
    }

    fn await_progress(&mut self) {
        self.next_look = self.next_look.into_iter().chain([self.next_progress + NEXT_SCAN]).min();
    }

    fn send(&mut self, report: Report, now: Now) {
        let size = |report: &Report| (report.reading.evidence.len(), report.reading.tally.clone());
        if self.sent.as_ref().map(size) != Some(size(&report)) {
            tracing::info!(
                "following {} files; unused records: {:?}",
                report.reading.evidence.len(),
                report.reading.tally
            );
        }
        self.wiring.aggregator.send(ToAggregator::Report(report.clone()));
        if self.wiring.mode.runs_on() {
            self.await_exits(&report);
        }
        (self.sent, self.next_progress) = (Some(report), now.steady + PROGRESS_GAP);
    }

    fn await_exits(&mut self, report: &Report) {
        let pids: BTreeSet<Pid> =
            report.reading.evidence.iter().filter_map(|evidence| evidence.owner.pid()).collect();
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
                self.update(changes.paths, true, now);
            }
            _ if self.sent.is_none() => {}
            ToParser::Changes(changes) => self.update(changes.paths, changes.is_recovery, now),
            ToParser::ProcessEnded => self.update(BTreeSet::new(), true, now),
            ToParser::Resend => self
                .sent
                .iter()
                .for_each(|report| self.wiring.aggregator.send(ToAggregator::Report(report.clone()))),
        }
    }

    fn advance(&mut self, now: Now) -> Option<Steady> {
        let is_due = |deadline: Option<Steady>| deadline.is_some_and(|deadline| deadline <= now.steady);
        if is_due(self.poll_deadline()) || is_due(self.next_look) {
            self.update(BTreeSet::new(), is_due(self.poll_deadline()), now);
        }
        self.next_look.into_iter().chain(self.poll_deadline()).min()
    }
}
