//! What the process table tells of a thread's steps: which have started, and which is being held back.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use watcher::Now;

use super::commands::{Family, assign};
use crate::launch::Launch;
use crate::providers::codex::rollout::{Action, Asks, Due, Policy, StepId};

/// How long Codex takes to start a command that it need not ask about. One that is likely to ask gets less.
const PATIENCE: Duration = Duration::from_secs(1);
const SHORT_PATIENCE: Duration = Duration::from_millis(500);
/// A command that the sandbox stops is offered again only if it fails within this time.
const FIRST_TRY: Duration = Duration::from_millis(500);
/// A script goes on to its next step after this long, even if its command has not ended.
const USUAL_YIELD: Duration = Duration::from_secs(10);

/// The launch of each command or patch that is due, and since when it has been.
#[derive(Default)]
pub(super) struct Launches(BTreeMap<StepId, (Timestamp, Launch)>);

impl Launches {
    pub(super) fn follow(&mut self, due: &[Due], policy: Policy, now: Now) {
        let mut known = std::mem::take(&mut self.0);
        for step in due.iter().filter(|step| needs_leave(step, policy)) {
            let launch = known.remove(&step.id).filter(|(since, _)| *since == step.since);
            let new = || (step.since, Launch::new(step.since, patience(step, policy), now));
            self.0.insert(step.id.clone(), launch.unwrap_or_else(new));
        }
    }

    pub(super) fn look(&mut self, due: &[Due], policy: Policy, now: Now, list: impl FnOnce() -> Option<Family>) {
        let (family, before) = (LazyCell::new(list), &self.0);
        let actions: Vec<_> = due.iter().map(|step| &step.step.action).collect();
        let could_be = |index: usize, process: &_| {
            before.get(&due[index].id).is_some_and(|(_, launch)| launch.could_be(process, now))
        };
        let mut launches = BTreeMap::new();
        for (index, step) in due.iter().enumerate() {
            let Some((since, mut launch)) = before.get(&step.id).cloned() else { continue };
            launch.look(now, || {
                // A patch has no process of its own to miss.
                let Some(Family { commands, others }) = &*family else {
                    return (step.step.action == Action::Patch).then(Vec::new);
                };
                if let Some(own) = assign(&actions, commands, could_be)[index] {
                    let may_be_first_try = policy.offers_retry && own.age < FIRST_TRY;
                    return (!may_be_first_try).then(|| vec![own.clone()]);
                }
                let script_age = now.steady.since(now.place(step.began));
                let is_busy = !asks_outright(step, policy) && commands.iter().any(|it| it.age <= script_age);
                // A hook, or a helper that prepares the command, delays it without any prompt.
                let is_preparing = others.iter().any(|other| could_be(index, other));
                (!is_busy && !is_preparing).then(Vec::new)
            });
            launches.insert(step.id.clone(), (since, launch));
        }
        self.0 = launches;
    }

    pub(super) fn has_started(&self, step: &StepId) -> bool {
        self.0.get(step).is_some_and(|(_, launch)| launch.has_started())
    }

    /// The step that waits for the user. Unless it asks outright, nothing else may be going on, since it
    /// could be queued behind that.
    pub(super) fn withheld<'a>(&self, due: &'a [Due<'a>], policy: Policy) -> Option<&'a Due<'a>> {
        let is_withheld = |step: &Due| self.0.get(&step.id).is_some_and(|(_, launch)| launch.is_withheld());
        let outright = due.iter().find(|step| asks_outright(step, policy) && is_withheld(step));
        outright
            .filter(|_| due.iter().all(|step| needs_leave(step, policy)))
            .or(due.first().filter(|_| due.iter().all(|step| step.would_tell && is_withheld(step))))
    }

    /// From when a prompt could stand at this step. None if a running command accounts for it.
    pub(super) fn may_ask_from(&self, step: &Due, policy: Policy) -> Option<Timestamp> {
        let can_ask = policy.asks != Asks::Never;
        match step.step.action {
            Action::ForeignTool => Some(step.since),
            _ if can_ask && policy.has_proxy => Some(step.since),
            Action::Wait => step.is_followed.then_some(step.since),
            _ if !can_ask => None,
            _ if !self.has_started(&step.id) || !step.is_certain => Some(step.since),
            _ => step.since.checked_add(USUAL_YIELD).ok().filter(|_| step.is_followed),
        }
    }

    pub(super) fn next_look(&self, now: Now) -> Option<Duration> {
        self.0.values().filter_map(|(_, launch)| launch.next_look(now)).min()
    }
}

fn needs_leave(step: &Due, policy: Policy) -> bool {
    policy.asks != Asks::Never && matches!(step.step.action, Action::Command { .. } | Action::Patch)
}

fn asks_outright(step: &Due, policy: Policy) -> bool {
    let Action::Command { leaves_sandbox, .. } = step.step.action else { return false };
    step.is_certain && (leaves_sandbox || policy.asks == Asks::Always)
}

fn patience(step: &Due, policy: Policy) -> Duration {
    if asks_outright(step, policy) { SHORT_PATIENCE } else { PATIENCE }
}
