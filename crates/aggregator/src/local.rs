//! One provider's sessions on this machine: from files to rows.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use adapters::{Evidence, Mark, Report, Role, SessionId};
use watcher::{Now, Steady};

use crate::ages::Ages;
use crate::decide::{Family, Verdict, death_in, decide, last_sign};
use crate::describe::describe;
use crate::expiry::has_expired;
use crate::memory::Memory;
use crate::policy::{Ageing, Visibility};
use crate::responses::Responses;
use crate::rule::Rule;
use crate::snapshot::{Hidden, Key, Session, State};

/// No look comes this late, so a file that seems older was stamped by a clock that is behind.
const LATEST_LOOK: Duration = Duration::from_secs(35);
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

impl Local {
    /// With `is_first`, every handoff in `report` is older than the monitor, whatever its stamp says.
    pub(crate) fn new(report: Report, is_first: bool, now: Now) -> Local {
        let mut ages = Ages::default();
        ages.update(&report.reading.evidence, now);
        Local { report, ages, memories: BTreeMap::new(), is_first }
    }

    pub(crate) fn update(&mut self, mut report: Report, ageing: &Ageing, now: Now) {
        let evidence = &mut report.reading.evidence;
        let is_kept =
            |old: &&Evidence| find(evidence, &old.id).is_none() && self.outlives_its_source(old, ageing, now);
        let kept: Vec<_> = self.report.reading.evidence.iter().filter(is_kept).cloned().collect();
        evidence.extend(kept);
        evidence.sort_by(|one, other| one.id.cmp(&other.id));
        self.ages.update(evidence, now);
        self.memories.retain(|id, _| find(evidence, id).is_some());
        self.report = report;
    }

    /// A source forgets a session that has gone cold, and the user may have yet to see how it ended. One
    /// that leaves the report sooner than that was deleted.
    fn outlives_its_source(&self, evidence: &Evidence, ageing: &Ageing, now: Now) -> bool {
        let heard = evidence.turn.heard.map(|heard| self.ages.timer(now, &mut None).at(heard));
        let is_cold = heard.is_some_and(|heard| now.steady.since(heard) >= ageing.horizon().mul_f32(0.9));
        is_cold && self.memories.get(&evidence.id).is_some_and(Memory::is_held)
    }

    pub(crate) fn evidence(&self, id: &SessionId) -> Option<&Evidence> {
        find(&self.report.reading.evidence, id)
    }

    pub(crate) fn rows(
        &mut self,
        ageing: &Ageing,
        visibility: &Visibility,
        responses: &Responses,
        now: Now,
        deadline: &mut Option<Steady>,
    ) -> Vec<Session> {
        let mut timer = self.ages.timer(now, deadline);
        let mut children = children_by_ancestor(&self.report.reading.evidence);
        let writes = std::mem::take(&mut self.report.written);
        let (provider, mut rows) = (self.report.provider, Vec::new());
        for own in &self.report.reading.evidence {
            let memory = self.memories.entry(own.id.clone()).or_insert_with(|| {
                let leftover = responses.leftovers_of(provider).find(|leftover| leftover.session == own.id);
                leftover.map(Memory::of).unwrap_or_default()
            });
            if !self.is_first && memory.recent.last().is_some_and(|last| last.state == State::NeedsInput) {
                memory.last_blocked = Some(now.steady);
            }
            let key_of = |mark: &Mark| Key::new(format!("{provider}:{}:{mark}", own.id));
            let is_death = |key: &Key| death_in(&own.turn).is_some_and(|mark| key_of(&mark) == *key);
            let family = Family {
                own,
                children: children.remove(&own.id).unwrap_or_default(),
                last_blocked: memory.last_blocked,
                died: memory.failure().and_then(|(key, since)| is_death(key).then_some(since)),
            };
            let hidden = hidden(own, visibility);
            memory.review(hidden.is_none(), responses, ageing, &mut timer);
            let mut verdict = decide(&family, ageing, &mut timer);
            let mut key = verdict.mark.as_ref().map(key_of);
            let lasting = if memory.is_held() && key == memory.key { ageing.while_unseen() } else { *ageing };
            if has_expired(&verdict, &family, &lasting, &mut timer) {
                (verdict, key) = (Verdict::idle(Rule::Expired, None), None);
            }
            let written = writes.last_for(&own.id).map(|written| now.place(written));
            let written = written.filter(|&written| now.steady.since(written) < LATEST_LOOK);
            let since = memory.note(&verdict, key, written, self.is_first, ageing, &timer);
            memory.review(hidden.is_none(), responses, ageing, &mut timer);
            let last_sign = last_sign(&family, &timer);
            if verdict.state != State::Idle
                || own.owner.pid().is_some()
                || verdict.rule == Rule::Expired && memory.has_just_changed(&mut timer)
                || !timer.is_past(last_sign + ageing.listed)
            {
                let session = Session {
                    reason: verdict.reason,
                    rule: verdict.rule,
                    excerpt: verdict.excerpt,
                    key: memory.key.clone(),
                    backlog: memory.backlog,
                    written: memory.written,
                    recent: memory.recent.clone(),
                    hidden,
                    ..Session::new(provider, own.id.clone(), verdict.state, since)
                };
                rows.push(describe(session, own));
            }
        }
        self.is_first = false;
        rows
    }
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
