//! When a state has stood for so long that it is no longer shown.

use watcher::Steady;

use crate::ages::Timer;
use crate::decide::{Family, Verdict, last_sign};
use crate::policy::Ageing;
use crate::snapshot::State;

pub(crate) fn has_expired(verdict: &Verdict, family: &Family, ageing: &Ageing, timer: &mut Timer) -> bool {
    let is_live = family.own.owner.pid().is_some();
    let began = verdict.since.map_or(Steady::START, |since| timer.at(since));
    match verdict.state {
        State::Idle | State::Working => false,
        State::Stalled => !is_live && timer.is_past(last_sign(family, timer) + ageing.stall_unattended),
        State::NeedsInput if is_live => false,
        _ if is_live => timer.is_past(began + ageing.handoff),
        _ => timer.is_past(began + ageing.handoff_unattended),
    }
}
