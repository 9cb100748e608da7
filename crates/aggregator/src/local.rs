//! One provider's sessions on this machine: from files to rows.

use std::collections::BTreeMap;
use std::path::Path;

use adapters::{Evidence, Owner, Report, Role, SessionId};
use watcher::{Now, Steady};

use crate::ages::{Ages, Timer};
use crate::decide::{Family, Verdict, decide, last_sign};
use crate::policy::{Ageing, Visibility};
use crate::snapshot::{Hidden, Key, Session, State, Transition};

const RECENT_STATES: usize = 8;
/// Deeper than subagents nest. It also ends a cycle of parents.
const GENERATIONS: usize = 8;

pub(crate) struct Local {
    /// With one piece of evidence for each session.
    pub(crate) report: Report,
    ages: Ages,
    memories: BTreeMap<SessionId, Memory>,
    /// No row has been made since the monitor started.
    is_first: bool,
}

/// A session, and what ranks it among its equals.
pub(crate) struct Row {
    pub(crate) session: Session,
    pub(crate) last_sign: Steady,
}

#[derive(Default)]
struct Memory {
    recent: Vec<Transition>,
    key: Option<Key>,
    backlog: bool,
    last_blocked: Option<Steady>,
}

impl Local {
    /// With `is_first`, every handoff in `report` is older than the monitor, whatever its stamp says.
    pub(crate) fn new(report: Report, is_first: bool, now: Now) -> Local {
        let mut local =
            Local { report: report.clone(), ages: Ages::default(), memories: BTreeMap::new(), is_first };
        local.update(report, now);
        local
    }

    pub(crate) fn update(&mut self, mut report: Report, now: Now) {
        keep_newest_copies(&mut report.reading.evidence);
        self.ages.update(&report.reading.evidence, now);
        self.memories.retain(|id, _| find(&report.reading.evidence, id).is_some());
        self.report = report;
    }

    pub(crate) fn evidence(&self, id: &SessionId) -> Option<&Evidence> {
        find(&self.report.reading.evidence, id)
    }

    pub(crate) fn rows(
        &mut self,
        ageing: &Ageing,
        visibility: &Visibility,
        now: Now,
        deadline: &mut Option<Steady>,
    ) -> Vec<Row> {
        let mut timer = self.ages.timer(now, deadline);
        let mut children = children_by_ancestor(&self.report.reading.evidence);
        let mut rows = Vec::new();
        for own in &self.report.reading.evidence {
            let memory = self.memories.entry(own.id.clone()).or_default();
            if memory.recent.last().is_some_and(|last| last.state == State::NeedsInput) {
                memory.last_blocked = Some(now.steady);
            }
            let children = children.remove(&own.id).unwrap_or_default();
            let family = Family { own, children, last_blocked: memory.last_blocked };
            let verdict = decide(&family, ageing, &mut timer);
            let key = verdict
                .mark
                .as_ref()
                .map(|mark| Key::new(format!("{}:{}:{mark}", self.report.provider, own.id)));
            let since = memory.note(&verdict, key, self.is_first, ageing, &timer);
            let last_sign = last_sign(&family, &timer);
            if verdict.state != State::Idle
                || own.owner.pid().is_some()
                || !timer.is_past(last_sign + ageing.listed)
            {
                let session = Session {
                    reason: verdict.reason,
                    rule: verdict.rule,
                    key: memory.key.clone(),
                    backlog: memory.backlog,
                    recent: memory.recent.clone(),
                    hidden: hidden(own, visibility),
                    ..Session::new(self.report.provider, own.id.clone(), verdict.state, since)
                };
                rows.push(Row { session: describe(session, own), last_sign });
            }
        }
        self.is_first = false;
        rows
    }
}

impl Memory {
    /// Returns when the verdict's state began.
    fn note(
        &mut self,
        verdict: &Verdict,
        key: Option<Key>,
        is_first: bool,
        ageing: &Ageing,
        timer: &Timer,
    ) -> jiff::Timestamp {
        let last = self.recent.last().copied();
        if let Some(last) = last.filter(|last| last.state == verdict.state && key == self.key) {
            return last.at;
        }
        let wait = if verdict.state == State::Stalled { ageing.stall } else { Default::default() };
        self.backlog = is_first || verdict.since.is_some_and(|since| timer.at(since) + wait < Steady::START);
        self.key = key;
        // Work that goes on after an answer has an earlier stamp, that of its turn.
        let is_in_order =
            |at: &jiff::Timestamp| *at <= timer.now.wall && last.is_none_or(|last| last.at <= *at);
        let at = verdict.since.filter(is_in_order).unwrap_or(timer.now.wall);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_STATES - 1));
        self.recent.push(Transition { state: verdict.state, at });
        at
    }
}

/// Leaves one piece of evidence for each session, sorted by id. It is archived only if all were.
fn keep_newest_copies(evidence: &mut Vec<Evidence>) {
    evidence.sort_by(|a, b| (&a.id, b.turn.heard, a.is_archived).cmp(&(&b.id, a.turn.heard, b.is_archived)));
    evidence.dedup_by(|older, newest| {
        let is_copy = older.id == newest.id;
        newest.is_archived &= !is_copy || older.is_archived;
        is_copy
    });
}

fn find<'a>(evidence: &'a [Evidence], id: &SessionId) -> Option<&'a Evidence> {
    evidence.binary_search_by(|other| other.id.cmp(id)).ok().map(|index| &evidence[index])
}

fn children_by_ancestor(evidence: &[Evidence]) -> BTreeMap<&SessionId, Vec<&Evidence>> {
    fn parent(child: &Evidence) -> Option<&SessionId> {
        if let Role::Subagent { parent } = &child.role { parent.as_ref() } else { None }
    }
    let mut children: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for child in evidence {
        for ancestor in
            std::iter::successors(parent(child), |id| parent(find(evidence, id)?)).take(GENERATIONS)
        {
            children.entry(ancestor).or_default().push(child);
        }
    }
    children
}

fn hidden(evidence: &Evidence, visibility: &Visibility) -> Option<Hidden> {
    match evidence.role {
        Role::Automation if !visibility.show_automation => Some(Hidden::Automation),
        Role::Subagent { .. } if !visibility.show_subagents => Some(Hidden::Subagent),
        _ if evidence.is_archived => Some(Hidden::Archived),
        _ => {
            let cwd = Path::new(evidence.details.cwd.as_ref()?);
            visibility.ignore.iter().any(|folder| cwd.starts_with(folder)).then_some(Hidden::Ignored)
        }
    }
}

fn describe(session: Session, evidence: &Evidence) -> Session {
    let Evidence { details, turn, owner, .. } = evidence;
    // The folder may be a path of another system, as in a home shared with WSL.
    let project = details.cwd.as_ref().and_then(|cwd| cwd.rsplit(['/', '\\']).find(|name| !name.is_empty()));
    let has_ended = matches!(session.state, State::YourTurn | State::Failed);
    let took = turn
        .heard
        .zip(turn.began)
        .and_then(|(end, start)| end.duration_since(start).as_secs().try_into().ok());
    Session {
        title: details.title.clone(),
        project: project.map(str::to_owned),
        cwd: details.cwd.clone(),
        branch: details.branch.clone(),
        pid: owner.pid(),
        live: if matches!(owner, Owner::Gone { .. }) { Some(false) } else { owner.pid().map(|_| true) },
        tool: turn
            .calls
            .first()
            .filter(|_| !has_ended && session.state != State::Idle)
            .map(|call| call.tool.clone()),
        context: details.context,
        rate_limits: details.rate_limits.clone(),
        turn_seconds: took.filter(|_| has_ended),
        client: details.client,
        client_id: details.client_id.clone(),
        root: details.root.to_str().map(str::to_owned),
        ..session
    }
}
