//! Every session of every source, and the one snapshot that sums them up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use adapters::{Provider, Report};
use watcher::{Now, Steady};

use crate::ages::Ages;
use crate::explain::{Explanation, Health};
use crate::local::Local;
use crate::policy::{Ageing, Visibility};
use crate::remote::{self, Relay, Remote};
use crate::responses::Responses;
use crate::snapshot::{Host, Link, SCHEMA, Session, Snapshot, State, Status};

#[derive(Default)]
pub struct Board {
    ageing: Ageing,
    visibility: Visibility,
    /// None for a provider that is not installed, or cannot report.
    locals: BTreeMap<Provider, Option<Local>>,
    remotes: BTreeMap<Host, Remote>,
    /// None until the notifier has read what was stored.
    responses: Option<Responses>,
    problems: Vec<String>,
    hidden: Vec<Arc<Session>>,
    deadline: Option<Steady>,
}

impl Board {
    pub fn configure(&mut self, ageing: Ageing, visibility: Visibility, hosts: &[Host]) {
        (self.ageing, self.visibility) = (ageing, visibility);
        self.remotes =
            hosts.iter().map(|host| (host.clone(), self.remotes.remove(host).unwrap_or_default())).collect();
    }

    pub fn report(&mut self, report: Report, now: Now) {
        let is_first = !self.locals.contains_key(&report.provider);
        match self.locals.entry(report.provider).or_default() {
            Some(local) => local.update(report, &self.ageing, now),
            empty => *empty = Some(Local::new(report, is_first, now)),
        }
    }

    /// Goes on without a provider that is not installed, or whose evidence cannot be had or is going stale.
    pub fn excuse(&mut self, provider: Provider) {
        self.locals.insert(provider, None);
    }

    pub fn relay(&mut self, host: &Host, relay: &Relay, now: Now) {
        if let Some(remote) = self.remotes.get_mut(host) {
            remote.take(host, relay, now);
        }
    }

    pub fn respond(&mut self, responses: Responses) {
        self.responses = Some(responses);
    }

    pub fn set_problems(&mut self, problems: Vec<String>) {
        self.problems = problems;
    }

    /// None until every source has reported, so that the first snapshot is whole.
    pub fn snapshot(&mut self, now: Now) -> Option<Snapshot> {
        let pause = self.responses.as_ref().filter(|_| self.locals.len() == Provider::ALL.len())?.pause;
        let (mut rows, hidden): (Vec<_>, Vec<_>) =
            self.rows(now).into_iter().map(Arc::new).partition(|session| session.hidden.is_none());
        self.hidden = hidden;
        rows.sort_by(|one, other| one.inbox_order(other));
        let troubles = self.locals.values().flatten().flat_map(|local| &local.report.reading.troubles);
        let far_troubles = self.remotes.values().flat_map(|remote| &remote.problems);
        Some(Snapshot {
            schema: SCHEMA,
            providers: self.listed(&rows).map(|provider| (provider, status(provider, &rows))).collect(),
            sessions: rows,
            remotes: self
                .remotes
                .iter()
                .map(|(host, remote)| Link { host: host.clone(), connected: remote.is_connected() })
                .collect(),
            paused: pause.is_some(),
            paused_until: pause.and_then(|pause| pause.until),
            paused_screen_only: pause.is_some_and(|pause| pause.screen_only),
            problems: self.problems.iter().chain(troubles).chain(far_troubles).cloned().collect(),
        })
    }

    /// When the last snapshot goes out of date by itself.
    pub fn deadline(&self) -> Option<Steady> {
        self.deadline
    }

    /// The sessions that the last snapshot left out.
    pub fn hidden(&self) -> &[Arc<Session>] {
        &self.hidden
    }

    pub fn explain(&self, session: &Session) -> Explanation {
        let local =
            self.locals.get(&session.provider).and_then(Option::as_ref).filter(|_| session.host.is_none());
        Explanation::new(session, local.and_then(|local| local.evidence(&session.id)))
    }

    pub fn health(&self) -> Vec<Health> {
        self.locals.values().flatten().map(|local| Health::new(&local.report)).collect()
    }

    /// The providers that have a status: those in use, here or on another machine.
    fn listed(&self, rows: &[Arc<Session>]) -> impl Iterator<Item = Provider> {
        let here =
            self.locals.iter().filter(|(provider, local)| local.is_some() || provider.is_always_listed());
        let anywhere = rows.iter().map(|session| session.provider);
        here.map(|(&provider, _)| provider).chain(anywhere).collect::<BTreeSet<_>>().into_iter()
    }

    fn rows(&mut self, now: Now) -> Vec<Session> {
        self.deadline = None;
        let Some(responses) = &self.responses else { return Vec::new() };
        let mut rows = Vec::new();
        for local in self.locals.values_mut().flatten() {
            rows.extend(local.rows(&self.ageing, &self.visibility, responses, now, &mut self.deadline));
        }
        let no_stamps = Ages::default();
        let mut timer = no_stamps.timer(now, &mut self.deadline);
        // A link that flaps must not take alerts away, and one that stays down must not leave them stale.
        let lost_link = self.ageing.lost_link;
        let stands = |remote: &&Remote| remote.lost.is_none_or(|lost| !timer.is_past(lost + lost_link));
        remote::join(&mut rows, self.remotes.values().filter(stands));
        rows.iter_mut().for_each(|session| responses.mark(session));
        rows
    }
}

fn status(provider: Provider, rows: &[Arc<Session>]) -> Status {
    let first = rows.iter().find(|session| session.provider == provider && session.state != State::Idle);
    first.map_or_else(Status::default, |session| Status {
        state: session.state,
        acknowledged: session.acknowledged,
        session: Some(session.id.clone()),
    })
}
