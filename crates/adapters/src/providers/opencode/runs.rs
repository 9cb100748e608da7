//! Version 1 has one process for each terminal. Its log calls that a run, and names no pid.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use super::log::{Line, News, Request, Run};
use super::message::Tool;
use super::session::{Asker, Session};
use super::store::Version;
use super::{is_headless, running};
use crate::details::Client;
use crate::ids::SessionId;
use crate::pairing::{Pairs, Trace};
use crate::process::Process;
use crate::source::World;

/// From a process's start to its first line, under load.
const LAUNCH: Duration = Duration::from_secs(20);
/// A line this young was written by a process that still runs.
const FRESH: Duration = Duration::from_secs(3);
/// A tool asks as it starts, once it has read what it needs for the prompt.
const TIME_TO_ASK: Duration = Duration::from_secs(10);
/// Under load, a tool is stored as running a moment after it has asked.
const STORED_LATE: Duration = Duration::from_secs(1);
/// More than are ever alive at once. The most recent are kept.
const MOST_RUNS: usize = 256;
const MOST_SESSIONS: usize = 1024;

pub(super) struct Runs {
    runs: BTreeMap<Run, Seen>,
    /// The run that last worked on each session, and when.
    workers: BTreeMap<SessionId, (Run, Timestamp)>,
    /// Those that have not yet been matched to a tool.
    requests: Vec<(Run, Timestamp, Request)>,
    pairs: Pairs<Run>,
}

struct Seen {
    /// None if its first line is further back than the log was read.
    folder: Option<String>,
    first: Timestamp,
    last: Timestamp,
}

impl Runs {
    pub(super) fn new() -> Runs {
        let (runs, workers, requests) = Default::default();
        Runs { runs, workers, requests, pairs: Pairs::new(LAUNCH) }
    }

    pub(super) fn note(&mut self, Line { at, run, news }: Line) {
        let folder = if let News::Starts { folder } = &news { Some(folder.clone()) } else { None };
        self.runs.entry(run.clone()).or_insert(Seen { folder, first: at, last: at }).last = at;
        match news {
            News::Starts { .. } => {}
            News::WorksOn(session) => drop(self.workers.insert(session, (run, at))),
            News::Asks(request) => self.requests.push((run, at, request)),
        }
        drop_oldest(&mut self.runs, MOST_RUNS, |seen| seen.last);
        drop_oldest(&mut self.workers, MOST_SESSIONS, |(_, at)| *at);
    }

    pub(super) fn check_processes(&mut self, world: &World) {
        self.pairs.check(world);
    }

    /// Gives each session its owner and its requests. The database must have been read after the log.
    pub(super) fn apply(&mut self, sessions: &mut BTreeMap<SessionId, Session>, world: &World) {
        self.find_processes(sessions, world);
        let mut own: Vec<(&Run, &mut Session)> = (sessions.iter_mut())
            .filter(|(_, session)| session.head.format == Version::One)
            .filter_map(|(id, session)| Some((&self.workers.get(id)?.0, session)))
            .collect();
        for (run, session) in &mut own {
            if let Some(sighting) = self.pairs.sighting(run, session.progress.turn.phase.is_running()) {
                session.observe(sighting, world);
            }
            session.asker = self.pairs.process(run).map(asker).or(session.asker);
        }
        self.requests.retain(|(run, at, request)| {
            let answers_itself =
                self.pairs.process(run).is_some_and(|it| it.has_argument(&["--auto", "--yolo"]));
            let served = own.iter_mut().filter(|(its, _)| *its == run).map(|(_, session)| &mut **session);
            !answers_itself && !attach(request, *at, served) && elapsed(*at, world.now.wall) < FRESH
        });
    }

    fn find_processes(&mut self, sessions: &BTreeMap<SessionId, Session>, world: &World) {
        let folder_of = |run: &Run| {
            let mut served = sessions
                .values()
                .filter(|it| self.workers.get(&it.head.id).is_some_and(|(its, _)| its == run));
            served.next().map(|session| &session.head.folder)
        };
        let traces = self.runs.iter().filter_map(|(run, seen)| {
            let (opened, used) = if seen.folder.is_some() {
                (seen.first, seen.first)
            } else {
                (Timestamp::UNIX_EPOCH, seen.last)
            };
            Some(Trace {
                key: run.clone(),
                folder: seen.folder.as_ref().or_else(|| folder_of(run))?,
                opened,
                used,
                held_until: Timestamp::MAX,
                is_attended: elapsed(seen.last, world.now.wall) < FRESH,
            })
        });
        self.pairs.seek(&Vec::from_iter(traces), world, || running(&*world.processes));
    }
}

fn asker(process: &Process) -> Asker {
    match process.has_argument(&["acp"]) {
        _ if is_headless(process) => Asker::Script,
        true => Asker::Person(Client::Editor),
        false => Asker::Person(Client::Terminal),
    }
}

/// A request names no session. It is for the tool that fits it best, among those that ran at the time.
/// Returns whether there is one.
fn attach<'a>(request: &Request, at: Timestamp, sessions: impl Iterator<Item = &'a mut Session>) -> bool {
    let best_of_each = sessions.filter_map(|session| {
        let could_ask = |tool: &&Tool| {
            let is_timely =
                elapsed(tool.call.since, at) < TIME_TO_ASK || session.requests.contains_key(&tool.call.mark);
            elapsed(at, tool.call.since) < STORED_LATE
                && tool.ended.is_none_or(|ended| at <= ended)
                && is_timely
                && fits(request, tool)
        };
        let rank = |tool: &Tool| {
            let has_asked = session.requests.contains_key(&tool.call.mark);
            (names(request, tool), tool.call.since <= at, !has_asked, !tool.has_output, tool.call.since)
        };
        let tool = session.progress.tools.iter().filter(could_ask).max_by_key(|tool| rank(tool))?;
        Some((rank(tool), tool.clone(), session))
    });
    let Some((_, tool, session)) = best_of_each.max_by_key(|(rank, ..)| *rank) else { return false };
    if tool.is_running {
        session.requests.insert(tool.call.mark.clone(), tool.permission(request.id.clone(), at));
    }
    true
}

fn fits(request: &Request, tool: &Tool) -> bool {
    match (&*request.permission, &*tool.call.tool) {
        (permission, tool) if permission == tool => true,
        ("edit", "write" | "apply_patch" | "patch" | "multiedit") => true,
        // These two wait for a subagent or for the user, beside whichever tool asked.
        (_, "task" | "question") => false,
        (permission, _) => matches!(permission, "external_directory" | "doom_loop"),
    }
}

fn names(request: &Request, tool: &Tool) -> bool {
    let subject = tool.subject.as_ref().map_or("", |subject| subject.as_str());
    let mut patterns = request.patterns.iter().map(|pattern| pattern.trim_end_matches('*'));
    !request.patterns.is_empty() && patterns.all(|pattern| subject.contains(pattern))
}

fn drop_oldest<K: Ord + Clone, V>(map: &mut BTreeMap<K, V>, most: usize, time: impl Fn(&V) -> Timestamp) {
    if map.len() > most
        && let Some(oldest) = map.iter().min_by_key(|(_, value)| time(value)).map(|(key, _)| key.clone())
    {
        map.remove(&oldest);
    }
}
