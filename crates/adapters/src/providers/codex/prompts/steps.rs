//! What the process table tells of a thread's steps: which have started, and which is being held back.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Now, Steady};

use super::commands::{Family, assign};
use crate::launch::Launch;
use crate::process::Process;
use crate::providers::codex::rollout::{Action, Asks, Due, Policy, StepId};

/// How long Codex takes to start a command that it need not ask about. One that is likely to ask gets less.
const PATIENCE: Duration = Duration::from_secs(1);
const SHORT_PATIENCE: Duration = Duration::from_millis(500);
/// A command that the sandbox stops is offered again only if it fails within this time.
const FIRST_TRY: Duration = Duration::from_millis(500);
/// A step's time to yield counts from a moment before its process starts.
const YIELD_PRECISION: Duration = Duration::from_millis(150);

/// One for each command or patch that is due.
#[derive(Default)]
pub(super) struct Launches(BTreeMap<StepId, Progress>);

#[derive(Clone)]
struct Progress {
    since: Timestamp,
    launch: Launch,
    /// When the script will go on to its next step, if the command is still running then.
    yields_at: Option<Steady>,
}

impl Launches {
    pub(super) fn follow(&mut self, due: &[Due], policy: Policy, now: Now) {
        let mut known = std::mem::take(&mut self.0);
        for step in due.iter().filter(|step| needs_leave(step, policy)) {
            let launch = known.remove(&step.id).filter(|it| it.since == step.since);
            let new = || Progress {
                since: step.since,
                launch: Launch::new(step.since, patience(step, policy), now),
                yields_at: None,
            };
            self.0.insert(step.id.clone(), launch.unwrap_or_else(new));
        }
    }

    pub(super) fn look(
        &mut self,
        due: &[Due],
        policy: Policy,
        now: Now,
        list: impl FnOnce() -> Option<Family>,
    ) {
        let (family, before) = (LazyCell::new(list), &self.0);
        let actions: Vec<_> = due.iter().map(|step| &step.step.action).collect();
        let could_be = |index: usize, process: &_| {
            before.get(&due[index].id).is_some_and(|it| it.launch.could_be(process, now))
        };
        let mut launches = BTreeMap::new();
        for (index, step) in due.iter().enumerate() {
            let Some(Progress { since, mut launch, mut yields_at }) = before.get(&step.id).cloned() else {
                continue;
            };
            launch.look(now, || {
                // A patch has no process of its own to miss.
                let Some(Family { commands, others }) = &*family else {
                    return (step.step.action == Action::Patch).then(Vec::new);
                };
                if let Some(own) = assign(&actions, commands, could_be)[index] {
                    let may_be_first_try = policy.offers_retry && own.age < FIRST_TRY;
                    yields_at = yield_of(step, own, now).filter(|_| !may_be_first_try);
                    return (!may_be_first_try).then(|| vec![own.clone()]);
                }
                let script_age = now.steady.since(now.place(step.began));
                let is_busy = !asks_outright(step, policy) && commands.iter().any(|it| it.age <= script_age);
                // A hook, or a helper that prepares the command, delays it without any prompt.
                let is_preparing = others.iter().any(|other| could_be(index, other));
                (!is_busy && !is_preparing).then(Vec::new)
            });
            launches.insert(step.id.clone(), Progress { since, launch, yields_at });
        }
        self.0 = launches;
    }

    pub(super) fn has_started(&self, step: &StepId) -> bool {
        self.0.get(step).is_some_and(|it| it.launch.has_started())
    }

    /// The steps whose commands run on while their scripts have gone further, and since when.
    pub(super) fn yielded(&self, now: Now) -> impl Iterator<Item = (StepId, Timestamp)> {
        self.0.iter().filter_map(move |(id, progress)| {
            let at = progress.yields_at.filter(|&at| at <= now.steady)?;
            Some((id.clone(), now.wall.checked_sub(now.steady.since(at)).ok()?))
        })
    }

    /// The step that waits for the user. Unless it asks outright, nothing else may be going on, since it
    /// could be queued behind that.
    pub(super) fn withheld<'a>(&self, due: &'a [Due<'a>], policy: Policy) -> Option<&'a Due<'a>> {
        let is_withheld = |step: &Due| self.0.get(&step.id).is_some_and(|it| it.launch.is_withheld());
        let outright = due.iter().find(|step| asks_outright(step, policy) && is_withheld(step));
        outright
            .filter(|_| due.iter().all(|step| needs_leave(step, policy)))
            .or(due.first().filter(|_| due.iter().all(|step| step.would_tell && is_withheld(step))))
    }

    /// Whether a prompt could stand at this step. None can if a running command accounts for the wait.
    pub(super) fn may_ask(&self, step: &Due, policy: Policy) -> bool {
        let can_ask = policy.asks != Asks::Never;
        match step.step.action {
            Action::ForeignTool => true,
            _ if can_ask && policy.has_proxy => true,
            Action::Wait => step.is_followed,
            _ => can_ask && !(step.is_certain && self.has_started(&step.id)),
        }
    }

    pub(super) fn next_look(&self, now: Now) -> Option<Duration> {
        let until_yield = |it: &Progress| Some(it.yields_at?.since(now.steady));
        self.0.values().filter_map(|it| it.launch.next_look(now).or_else(|| until_yield(it))).min()
    }
}

fn yield_of(step: &Due, command: &Process, now: Now) -> Option<Steady> {
    let limit = step.step.yields_after.filter(|_| step.is_certain && step.is_followed)?;
    Some(now.place(now.wall.checked_sub(command.age + YIELD_PRECISION).ok()?) + limit)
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
