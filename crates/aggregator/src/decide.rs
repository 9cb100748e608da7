//! The state of one session, from its evidence. The first rule that applies decides.

use adapters::{Ask, Evidence, Mark, Owner, Phase, Reason, Status};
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
}

/// A session with the subagents below it.
pub(crate) struct Family<'a> {
    pub(crate) own: &'a Evidence,
    pub(crate) children: Vec<&'a Evidence>,
    /// When it last waited for the user. An approval writes nothing, yet the silence starts afresh.
    pub(crate) last_blocked: Option<Steady>,
}

pub(crate) fn decide(family: &Family, ageing: &Ageing, timer: &mut Timer) -> Verdict {
    let verdict = observe(family, ageing, timer);
    age(verdict, family, ageing, timer)
}

/// What the evidence says, however old it is.
fn observe(family: &Family, ageing: &Ageing, timer: &mut Timer) -> Verdict {
    let Evidence { turn, status, owner, .. } = family.own;
    let idle = |rule, since| Verdict::plain(State::Idle, rule, since);
    let working = |rule| Verdict::plain(State::Working, rule, turn.began);
    let is_at_prompt = matches!(status, Some(Status::AtPrompt { .. }));

    if let Owner::Gone { at, was_killed } = *owner {
        return match turn.heard {
            Some(heard) if was_killed && turn.phase.is_running() && !is_at_prompt => {
                let mark = Mark::new(format!("died-{}", heard.as_millisecond()));
                Verdict::handoff(State::Failed, Rule::Died, Some(Reason::Died), &mark, at.or(turn.heard))
            }
            _ => idle(Rule::Exited, at.or(turn.heard)),
        };
    }
    match status {
        Some(Status::Waiting(ask)) => return Verdict::asking(Rule::ReportsWaiting, ask),
        Some(Status::Busy { since }) => {
            return Verdict::plain(State::Working, Rule::ReportsBusy, Some(*since));
        }
        Some(Status::InDialog { since }) if !turn.phase.is_running() => {
            return idle(Rule::InDialog, Some(*since));
        }
        Some(_) => {}
        None => {
            if let Some(ask) = pending_ask(family.own, ageing, timer) {
                return Verdict::asking(Rule::CallWaits, ask);
            }
            if let Some(ask) = family.children.iter().find_map(|child| pending_ask(child, ageing, timer)) {
                return Verdict::asking(Rule::ChildWaits, ask);
            }
        }
    }
    let completed = |mark| Verdict::handoff(State::YourTurn, Rule::Completed, None, mark, turn.heard);
    match (&turn.phase, status) {
        (Phase::Unknown | Phase::Idle, _) => {
            idle(Rule::NothingOwed, turn.heard.or(status.as_ref().map(Status::since)))
        }
        (Phase::Failed(mark, reason), _) => {
            Verdict::handoff(State::Failed, Rule::Errored, Some(*reason), mark, turn.heard)
        }
        (Phase::Completed(mark), _) => completed(mark),
        (Phase::Answered(mark), _)
            if is_at_prompt || timer.is_past(last_sign(family, timer) + ageing.quiet_end) =>
        {
            completed(mark)
        }
        (Phase::Answered(_), _) => working(Rule::Closing),
        (phase, Some(Status::AtPrompt { since })) => {
            // The two sources are written separately, so either may be about to catch up.
            let patience = match phase {
                Phase::Delegated => ageing.stall,
                _ if turn.heard > Some(*since) => ageing.quiet_end,
                _ => ageing.transcript_lag,
            };
            let is_abandoned = timer.is_past(last_sign(family, timer) + patience);
            if is_abandoned { idle(Rule::Abandoned, Some(*since)) } else { working(Rule::TurnOpen) }
        }
        (Phase::Delegated, _) => working(Rule::Delegated),
        (Phase::Open, _) => working(Rule::TurnOpen),
    }
}

/// What time has made of a verdict.
fn age(verdict: Verdict, family: &Family, ageing: &Ageing, timer: &mut Timer) -> Verdict {
    let is_live = family.own.owner.pid().is_some();
    let began = verdict.since.map_or(Steady::START, |since| timer.at(since));
    let has_expired = match verdict.state {
        State::Idle | State::Stalled => false,
        State::Working => {
            let silent_since = last_sign(family, timer);
            if !timer.is_past(silent_since + ageing.stall) {
                return verdict;
            }
            if is_live || !timer.is_past(silent_since + ageing.stall_unattended) {
                let heard = family.stamps().max();
                let mark = Mark::new(format!("stalled-{}", heard.unwrap_or_default().as_millisecond()));
                return Verdict { mark: Some(mark), ..Verdict::plain(State::Stalled, Rule::Silent, heard) };
            }
            true
        }
        State::NeedsInput if is_live => false,
        _ if is_live => timer.is_past(began + ageing.handoff),
        _ => timer.is_past(began + ageing.handoff_unattended),
    };
    if has_expired { Verdict::plain(State::Idle, Rule::Expired, None) } else { verdict }
}

fn pending_ask<'a>(evidence: &'a Evidence, ageing: &Ageing, timer: &mut Timer) -> Option<&'a Ask> {
    if matches!(evidence.owner, Owner::Gone { .. }) {
        return None;
    }
    let approval =
        evidence.approval.as_ref().filter(|ask| timer.is_past(timer.at(ask.since) + ageing.command_start));
    approval.or(evidence.turn.asks.last())
}

pub(crate) fn last_sign(family: &Family, timer: &Timer) -> Steady {
    family.stamps().map(|stamp| timer.at(stamp)).chain(family.last_blocked).max().unwrap_or(Steady::START)
}

impl Family<'_> {
    fn stamps(&self) -> impl Iterator<Item = Timestamp> {
        let heard = self.children.iter().chain([&self.own]).filter_map(|evidence| evidence.turn.heard);
        heard.chain(self.own.status.as_ref().map(Status::since))
    }
}

impl Verdict {
    fn plain(state: State, rule: Rule, since: Option<Timestamp>) -> Verdict {
        Verdict { state, rule, reason: None, mark: None, since }
    }

    fn handoff(
        state: State,
        rule: Rule,
        reason: Option<Reason>,
        mark: &Mark,
        since: Option<Timestamp>,
    ) -> Verdict {
        Verdict { state, rule, reason, mark: Some(mark.clone()), since }
    }

    fn asking(rule: Rule, ask: &Ask) -> Verdict {
        Verdict::handoff(State::NeedsInput, rule, Some(ask.reason), &ask.mark, Some(ask.since))
    }
}
