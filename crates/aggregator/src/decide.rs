//! The state of one session, from its evidence. The agent's own word is believed first, then what it
//! recorded, then what the system shows. Silence can make a session stalled and nothing else.

use adapters::{Ask, Evidence, Excerpt, Mark, Owner, Phase, Reason, Status, Turn, Vitals};
use jiff::Timestamp;
use watcher::Steady;

use crate::ages::Timer;
use crate::policy::Ageing;
use crate::rule::Rule;
use crate::snapshot::State;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Verdict {
    pub(crate) state: State,
    pub(crate) rule: Rule,
    pub(crate) reason: Option<Reason>,
    /// Names the handoff or the stall.
    pub(crate) mark: Option<Mark>,
    pub(crate) since: Option<Timestamp>,
    /// What is asked, the error, the answer, or the call that runs.
    pub(crate) excerpt: Option<Excerpt>,
}

/// A session with the subagents below it.
pub(crate) struct Family<'a> {
    pub(crate) own: &'a Evidence,
    pub(crate) children: Vec<&'a Evidence>,
    /// When it last waited for the user. An approval writes nothing, yet the silence starts afresh.
    pub(crate) last_blocked: Option<Steady>,
    /// When its agent was seen to die in this very turn. After a restart nothing else may tell of that.
    pub(crate) died: Option<Timestamp>,
}

pub(crate) fn decide(family: &Family, ageing: &Ageing, timer: &mut Timer) -> Verdict {
    let verdict = by_its_end(family)
        .or_else(|| by_its_word(family, ageing, timer))
        .or_else(|| by_what_waits(family, ageing, timer))
        .unwrap_or_else(|| by_its_turn(family, ageing, timer));
    match verdict.state {
        State::Working => by_its_signs_of_life(verdict, family, ageing, timer),
        _ => verdict,
    }
}

fn by_its_end(family: &Family) -> Option<Verdict> {
    let Evidence { turn, status, owner, .. } = family.own;
    let (at, was_killed) = match (*owner, family.died) {
        (Owner::Present { .. }, _) | (Owner::Unknown, None) => return None,
        (_, Some(died)) => (Some(died), true),
        (Owner::Gone { at, was_killed }, None) => (at, was_killed),
    };
    let was_at_work = turn.phase.is_running() && !matches!(status, Some(Status::AtPrompt { .. }));
    Some(match (was_killed && was_at_work).then(|| death_in(turn)).flatten() {
        Some(mark) => Verdict::failed(Rule::Died, Reason::Died, &mark, at.or(turn.heard)),
        None => Verdict::idle(Rule::Exited, at.or(turn.heard)),
    })
}

/// Names a death that follows the last event of `turn`.
pub(crate) fn death_in(turn: &Turn) -> Option<Mark> {
    Some(Mark::new(format!("died-{}", turn.heard?.as_millisecond())))
}

fn by_its_word(family: &Family, ageing: &Ageing, timer: &mut Timer) -> Option<Verdict> {
    let Evidence { turn, status, .. } = family.own;
    if let Some(Status::Waiting(ask)) = status {
        return Some(Verdict::asking(Rule::ReportsWaiting, ask));
    }
    if let Some(ask) = family.running_children().find_map(|child| child.status.as_ref()?.ask()) {
        return Some(Verdict::asking(Rule::ChildWaits, ask));
    }
    match status.as_ref()? {
        Status::Busy { since } if !matches!(turn.phase, Phase::Lingering(_)) => {
            Some(Verdict::plain(State::Working, Rule::ReportsBusy, Some(*since)))
        }
        // A turn can also end behind a dialog, and its last records come a moment after the status.
        Status::InDialog(ask) if turn.phase == Phase::Open => timer
            .is_past(timer.at(ask.since) + ageing.transcript_lag)
            .then(|| Verdict::asking(Rule::InDialog, ask)),
        _ => None,
    }
}

/// For an agent that says nothing of itself.
fn by_what_waits(family: &Family, ageing: &Ageing, timer: &mut Timer) -> Option<Verdict> {
    if family.own.status.is_some() {
        return None;
    }
    let mut waits = |rule, evidence: &Evidence| {
        let is_overdue = |ask: &&Ask| timer.is_past(timer.at(ask.since) + ageing.command_start);
        let ask = evidence.approval.as_ref().filter(is_overdue).or(evidence.turn.asks.last())?;
        Some(Verdict::asking(rule, ask))
    };
    waits(Rule::CallWaits, family.own)
        .or_else(|| family.running_children().find_map(|child| waits(Rule::ChildWaits, child)))
}

fn by_its_turn(family: &Family, ageing: &Ageing, timer: &mut Timer) -> Verdict {
    let Evidence { turn, status, visited, .. } = family.own;
    let working = |rule| Verdict::plain(State::Working, rule, turn.began);
    let ended = |verdict: Verdict| match visited.filter(|&visited| Some(visited) > turn.heard) {
        Some(visited) => Verdict::idle(Rule::Visited, Some(visited)),
        None if turn.recurs && verdict.state == State::YourTurn => Verdict::idle(Rule::Recurs, turn.heard),
        None => Verdict { excerpt: turn.said.clone(), ..verdict },
    };
    let finished = |rule, mark: &Mark| {
        ended(Verdict { mark: Some(mark.clone()), ..Verdict::plain(State::YourTurn, rule, turn.heard) })
    };
    let has_stopped = matches!(status, Some(Status::AtPrompt { .. } | Status::InDialog(_)));
    let silent_since = last_sign(family, timer);
    match (&turn.phase, status) {
        (Phase::Unknown | Phase::Idle, _) => {
            Verdict::idle(Rule::NothingOwed, turn.heard.or(status.as_ref().map(Status::since)))
        }
        (Phase::Failed(mark, reason), _) => ended(Verdict::failed(Rule::Errored, *reason, mark, turn.heard)),
        (Phase::Completed(mark), _) => finished(Rule::Completed, mark),
        (Phase::Answered(mark), _) if has_stopped || timer.is_past(silent_since + ageing.quiet_end) => {
            finished(Rule::Completed, mark)
        }
        (Phase::Answered(_), _) => working(Rule::Closing),
        (Phase::Lingering(mark), _) if has_stopped || timer.is_past(silent_since + ageing.background) => {
            finished(Rule::Lingering, mark)
        }
        (Phase::Lingering(_), _) => working(Rule::Lingering),
        (phase, Some(Status::AtPrompt { since })) => {
            // The two sources are written separately, so either may be about to catch up.
            let patience = match phase {
                Phase::Delegated => ageing.stall,
                _ if turn.heard > Some(*since) => ageing.quiet_end,
                _ => ageing.transcript_lag,
            };
            let is_abandoned = timer.is_past(silent_since + patience);
            if is_abandoned { Verdict::idle(Rule::Abandoned, Some(*since)) } else { working(Rule::TurnOpen) }
        }
        (Phase::Delegated, _) => working(Rule::Delegated),
        (Phase::Open, _) => working(Rule::TurnOpen),
    }
}

/// Whether a session that should be working is.
fn by_its_signs_of_life(working: Verdict, family: &Family, ageing: &Ageing, timer: &mut Timer) -> Verdict {
    let excerpt = family.own.turn.calls.first().and_then(|call| call.excerpt.clone());
    let working = Verdict { excerpt, ..working };
    let stalled = |rule| {
        let heard = family.members().filter_map(Evidence::last_sign).max();
        let mark = Mark::new(format!("stalled-{}", heard.unwrap_or_default().as_millisecond()));
        Verdict { state: State::Stalled, rule, mark: Some(mark), since: heard, ..working.clone() }
    };
    let mut limits = family.members().flat_map(|member| &member.turn.calls).filter_map(|call| call.limit);
    let rule = match family.own.vitals {
        Some(Vitals::Suspended) => return stalled(Rule::Suspended),
        _ if !timer.is_past(last_sign(family, timer) + ageing.stall) => working.rule,
        _ if limits.any(|(start, limit)| !timer.is_past(timer.at(start) + limit + ageing.transcript_lag)) => {
            Rule::WithinLimit
        }
        Some(Vitals::RunsCommand) => Rule::CommandRuns,
        Some(Vitals::Receives) => Rule::Receives,
        None => return stalled(Rule::Silent),
    };
    Verdict { rule, ..working }
}

/// When the files last showed that it or one of its subagents was alive.
pub(crate) fn last_sign(family: &Family, timer: &Timer) -> Steady {
    let stamps = family.members().flat_map(Evidence::signs);
    stamps.map(|stamp| timer.at(stamp)).chain(family.last_blocked).max().unwrap_or(Steady::START)
}

impl Family<'_> {
    fn members(&self) -> impl Iterator<Item = &Evidence> {
        self.children.iter().copied().chain([self.own])
    }

    fn running_children(&self) -> impl Iterator<Item = &Evidence> {
        self.children.iter().copied().filter(|child| !matches!(child.owner, Owner::Gone { .. }))
    }
}

impl Verdict {
    fn plain(state: State, rule: Rule, since: Option<Timestamp>) -> Verdict {
        Verdict { state, rule, reason: None, mark: None, since, excerpt: None }
    }

    pub(crate) fn idle(rule: Rule, since: Option<Timestamp>) -> Verdict {
        Verdict::plain(State::Idle, rule, since)
    }

    fn failed(rule: Rule, reason: Reason, mark: &Mark, since: Option<Timestamp>) -> Verdict {
        Verdict {
            reason: Some(reason),
            mark: Some(mark.clone()),
            ..Verdict::plain(State::Failed, rule, since)
        }
    }

    fn asking(rule: Rule, Ask { mark, reason, since, excerpt }: &Ask) -> Verdict {
        Verdict {
            state: State::NeedsInput,
            rule,
            reason: Some(*reason),
            mark: Some(mark.clone()),
            since: Some(*since),
            excerpt: excerpt.clone(),
        }
    }
}
