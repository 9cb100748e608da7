//! Reads one provider's changed files, and reports all that is known of its sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use adapters::{Parser, Pid, Places, Provider, Report};
use aggregator::Responses;
use tokio::sync::{oneshot, watch};
use watcher::{Changes, Interest, Now, Steady};

use crate::pipeline::actor::{Kept, Stage, Task};
use crate::pipeline::address::{Address, Outlet};
use crate::pipeline::clock::Clock;
use crate::pipeline::rim::Rim;
use crate::pipeline::worker::Worker;
use crate::storage::settings::Settings;

/// Mere progress within a turn is passed on this often. Anything that can change a state goes at once.
const PROGRESS_GAP: Duration = Duration::from_millis(900);
/// A scan's changes arrive within this of its time.
const SCAN_TAKES: Duration = Duration::from_millis(20);
/// This often nothing is taken on trust, in case the system has failed to tell of a process's end.
const AUDIT_GAP: Duration = Duration::from_mins(1);
/// How long the first reading waits for what an earlier monitor has stored.
const SLOWEST_STATE: Duration = Duration::from_secs(1);

pub enum ToParser {
    Tick,
    Changes(Changes),
    /// The sender is dropped when these have been read, with the processes, and any change is reported.
    LookAgain(Changes, oneshot::Sender<()>),
    ProcessEnded,
}

#[derive(Clone)]
pub struct Setup {
    pub myself: Address<ToParser>,
    pub provider: Provider,
    pub places: Places,
    pub settings: Arc<Settings>,
    /// False for a single look, after which nothing needs following.
    pub runs_on: bool,
    pub parser: Kept<Option<Parser>>,
    pub reports: Outlet<Option<Arc<Report>>>,
    pub interest: Outlet<Interest>,
    /// They name the sessions that an earlier monitor left standing.
    pub responses: watch::Receiver<Option<Responses>>,
    pub worker: Worker,
    pub rim: Arc<dyn Rim>,
    pub clock: Clock,
}

pub struct ParserStage {
    given: Arc<Setup>,
    /// False until a complete scan has been read, since a partial report would retract alerts.
    has_read_all: bool,
    /// Files that have changed, but can show only progress.
    unread: BTreeSet<PathBuf>,
    /// Each live agent, with the task that waits for its end. Those without one are polled.
    exits: BTreeMap<Pid, Option<Task>>,
    next_poll: Steady,
    next_progress: Steady,
    /// Progress has been held back since the last look.
    owes_progress: bool,
    next_look: Option<Steady>,
    /// While files keep changing. A look before it would rest on old news, and cost a wake-up of its own.
    next_scan: Option<Steady>,
    next_audit: Steady,
}

impl Stage for ParserStage {
    type Message = ToParser;
    type Setup = Setup;
    const TICK: ToParser = ToParser::Tick;

    async fn start(mut setup: Setup) -> Self {
        tokio::time::timeout(SLOWEST_STATE, setup.responses.wait_for(Option::is_some)).await.ok();
        ParserStage {
            given: Arc::new(setup),
            has_read_all: false,
            unread: BTreeSet::new(),
            exits: BTreeMap::new(),
            next_poll: Steady::START,
            next_progress: Steady::START,
            owes_progress: false,
            next_look: None,
            next_scan: None,
            next_audit: Steady::START,
        }
    }

    async fn handle(&mut self, message: ToParser, now: Now) {
        match message {
            ToParser::Changes(changes) if changes.is_complete => {
                self.next_progress = Steady::START;
                self.update(changes.paths, true, now).await;
                self.has_read_all = true;
            }
            _ if !self.has_read_all => {}
            ToParser::Changes(changes) => {
                self.next_scan = changes.next_scan;
                self.update(changes.paths, changes.is_recovery, now).await;
            }
            ToParser::LookAgain(changes, _done) => {
                self.next_audit = Steady::START;
                self.update(changes.paths, true, now).await;
            }
            ToParser::ProcessEnded => self.update(BTreeSet::new(), true, now).await,
            ToParser::Tick => {}
        }
    }

    async fn advance(&mut self, now: Now) -> Option<Steady> {
        let is_due = |deadline: Option<Steady>| deadline.is_some_and(|deadline| deadline <= now.steady);
        if is_due(self.poll_deadline()) || is_due(self.look_deadline()) {
            self.update(BTreeSet::new(), is_due(self.poll_deadline()), now).await;
        }
        self.look_deadline().into_iter().chain(self.poll_deadline()).min()
    }
}

impl ParserStage {
    async fn update(&mut self, mut changed: BTreeSet<PathBuf>, check_processes: bool, now: Now) {
        if check_processes {
            self.next_poll = now.steady + self.given.settings.watch.poll_gap();
        }
        let mut parser = self.given.parser.clone().lock_owned().await;
        let is_early = now.steady < self.next_progress;
        let can_wait = |parser: &Parser| !changed.is_empty() && parser.can_wait(&changed);
        let is_look_due = self.next_look.is_some_and(|look| look <= now.steady);
        if is_early && !check_processes && !is_look_due && parser.as_ref().is_some_and(can_wait) {
            self.unread.extend(changed);
            return self.await_progress();
        }
        changed.append(&mut self.unread);
        let (given, is_first) = (self.given.clone(), !self.has_read_all);
        let is_audit = check_processes && self.next_audit <= now.steady;
        if is_audit {
            self.next_audit = now.steady + AUDIT_GAP;
        }
        let still_running = if is_audit { BTreeSet::new() } else { self.still_running() };
        let has_all_been_sent = !mem::take(&mut self.owes_progress) && !is_first;
        let is_calm = changed.is_empty() && !is_audit && still_running.len() == self.exits.len();
        let read = move || {
            let Setup { provider, places, settings, rim, clock, .. } = &*given;
            let (horizon, now) = (settings.ageing.horizon(), clock.now());
            let parser = parser.get_or_insert_with(|| {
                Parser::new(*provider, places, horizon, rim.processes(), rim.panes(), now)
            });
            if is_first {
                parser.move_to(places);
                parser.set_stall(settings.ageing.stall);
                let responses = given.responses.borrow().clone().unwrap_or_default();
                for leftover in responses.leftovers_of(*provider) {
                    parser.recall(leftover.session.clone(), leftover.file.clone());
                    changed.extend(leftover.file.clone());
                }
            }
            parser.set_still_running(still_running);
            if has_all_been_sent && is_calm && parser.is_as_it_was(check_processes, now) {
                return (None, parser.deadline());
            }
            let report = parser.update(&changed, check_processes, now);
            let interest = (check_processes || !changed.is_empty()).then(|| parser.interest());
            (Some((report, interest, parser.awaited_exits())), parser.deadline())
        };
        let (outcome, next_look) = self.given.worker.run(read).await;
        self.given.rim.crash_point();
        self.next_look = next_look;
        let Some((report, interest, awaited)) = outcome else { return };
        if self.given.runs_on {
            self.await_exits(&report, awaited);
        }
        let sent = self.given.reports.last().flatten();
        if sent.as_deref().filter(|_| !is_first) != Some(&report) {
            if is_early && sent.as_ref().is_some_and(|sent| !report.reading.is_news_after(&sent.reading)) {
                return self.await_progress();
            }
            self.send(report, sent.as_deref(), now);
        }
        if let Some(interest) = interest.filter(|_| self.given.runs_on) {
            self.given.interest.send(interest);
        }
    }

    fn await_progress(&mut self) {
        self.owes_progress = true;
        self.next_look = self.next_look.into_iter().chain([self.next_progress]).min();
    }

    fn send(&mut self, report: Report, before: Option<&Report>, now: Now) {
        let size = |report: &Report| (report.reading.evidence.len(), report.reading.tally.clone());
        if before.map(size) != Some(size(&report)) {
            let (files, unused) = size(&report);
            tracing::info!("following {files} files; unused records: {unused:?}");
        }
        self.given.reports.send(Some(Arc::new(report)));
        self.next_progress = now.steady + PROGRESS_GAP;
    }

    fn await_exits(&mut self, report: &Report, others: Vec<Pid>) {
        let owners = report.reading.evidence.iter().filter_map(|evidence| evidence.owner.pid());
        let pids: BTreeSet<Pid> = owners.chain(others).collect();
        self.exits.retain(|pid, _| pids.contains(pid));
        for pid in pids {
            self.exits.entry(pid).or_insert_with(|| {
                let (exit, myself) = (self.given.rim.exit_of(pid)?, self.given.myself.clone());
                Some(Task::spawn(async move {
                    exit.await;
                    myself.send(ToParser::ProcessEnded);
                }))
            });
        }
    }

    fn still_running(&self) -> BTreeSet<Pid> {
        let is_awaited = |exit: &Option<Task>| exit.as_ref().is_some_and(|task| !task.is_finished());
        self.exits.iter().filter(|(_, exit)| is_awaited(exit)).map(|(&pid, _)| pid).collect()
    }

    fn look_deadline(&self) -> Option<Steady> {
        self.next_look.map(|look| self.next_scan.map_or(look, |scan| look.max(scan + SCAN_TAKES)))
    }

    fn poll_deadline(&self) -> Option<Steady> {
        self.exits.values().any(Option::is_none).then_some(self.next_poll)
    }
}
