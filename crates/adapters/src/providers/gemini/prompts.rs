//! Whether a chat in mid-turn waits for the user. Asking for leave writes nothing, and nor does getting it.
//!
//! Three things tell, the surest first: the terminal's title, whether the call has started, and whether the
//! process has stopped drawing its spinner.

use std::time::Duration;

use jiff::Timestamp;
use watcher::Steady;

use super::calls::{DELEGATION, DIALOGS, INSTANT, SHELL};
use super::owners::SANDBOX_VARIABLE;
use super::screen::{Spinner, Title};
use super::{COMMAND_VARIABLE, WORKER_VARIABLE};
use crate::details::Reason;
use crate::evidence::{Evidence, Status};
use crate::ids::Mark;
use crate::launch::Launch;
use crate::pace::Pace;
use crate::process::Process;
use crate::source::World;
use crate::turn::{Ask, Phase, Turn};

/// A call that needs no leave has started, or has ended, within this time.
const TIME_TO_START: Duration = Duration::from_secs(1);
const QUICKEST_LOOK: Duration = Duration::from_millis(500);
const SLOWEST_LOOK: Duration = Duration::from_secs(1);

/// The watch on one step of a turn: a request to the model, or the calls of one message.
#[derive(Debug)]
pub(super) struct Step {
    /// The last event before it.
    began: Timestamp,
    expected: Expected,
    pace: Pace,
    title: Title,
    spinner: Spinner,
    /// When it was first found to wait.
    blocked_since: Option<Timestamp>,
    is_blocked: bool,
}

/// What would show that the calls were allowed.
#[derive(Debug)]
enum Expected {
    Command(Launch),
    /// They would have ended by then.
    End(Steady),
    /// It was started with leave for everything.
    Allowed,
    Nothing,
}

impl Step {
    /// Goes on with `earlier` if the turn has not moved since.
    pub(super) fn of(turn: &Turn, earlier: Option<Step>, process: &Process, world: &World) -> Step {
        let began = turn.heard.unwrap_or_default();
        let mut spinner = match earlier {
            Some(step) if step.began == began => return step,
            Some(step) if Some(step.began) >= turn.began => step.spinner,
            _ => Spinner::default(),
        };
        spinner.go_on(process, world);
        Step {
            began,
            expected: Expected::of(turn, process, world),
            pace: Pace::new(world.now.place(began), QUICKEST_LOOK..=SLOWEST_LOOK),
            title: Title::Unread,
            spinner,
            blocked_since: None,
            is_blocked: false,
        }
    }

    pub(super) fn look(&mut self, turn: &Turn, process: &Process, world: &World) {
        let now = world.now.steady;
        if let Expected::Command(launch) = &mut self.expected {
            launch.look(world.now, || commands(process, turn, world));
        }
        let is_due = self.pace.take_turn(now);
        if is_due && self.watches_spinner(turn) {
            self.spinner.look(process, world);
        }
        if is_due && self.watches_title(turn) {
            self.title = self.title.after(world.panes.title(process.pid).as_deref());
        }
        let is_still = self.spinner.has_stopped(now) && self.watches_spinner(turn);
        self.is_blocked = match (self.title, &self.expected) {
            _ if is_under_way(turn, &self.expected) => false,
            (Title::ActionRequired, Expected::Command(launch)) if launch.has_started() => {
                // That title also comes when a command has printed something and has fallen silent.
                commands(process, turn, world)
                    .is_some_and(|all| !all.iter().any(|it| launch.could_be(it, world.now)))
            }
            (Title::ActionRequired, _) => true,
            (Title::Working, _) if !turn.calls.is_empty() => false,
            (_, Expected::Command(launch)) if !launch.has_started() => launch.is_withheld(),
            // It may ask a model to mend an edit, and then its spinner runs.
            (_, Expected::End(due)) => now >= *due && (self.is_blocked || !self.spinner.is_drawing(now)),
            _ => is_still && !world.processes.is_suspended(process.pid),
        };
        // A call that is overdue has been so since before a monitor that starts now.
        let overdue = self
            .began
            .checked_add(TIME_TO_START)
            .ok()
            .filter(|_| !matches!(self.expected, Expected::Nothing));
        let since = overdue.map_or(world.now.wall, |overdue| overdue.min(world.now.wall));
        self.blocked_since = self.blocked_since.or(self.is_blocked.then_some(since));
    }

    pub(super) fn next_look(&self, turn: &Turn, world: &World) -> Option<Duration> {
        if turn.phase != Phase::Open {
            return None;
        }
        let now = world.now.steady;
        let expected = match &self.expected {
            Expected::Command(launch) => launch.next_look(world.now),
            Expected::End(due) => (now < *due).then(|| due.since(now)),
            Expected::Allowed | Expected::Nothing => None,
        };
        let is_watching = self.watches_title(turn) || self.watches_spinner(turn);
        expected.into_iter().chain(is_watching.then(|| self.pace.next_look(now))).min()
    }

    pub(super) fn add_to(&self, evidence: &mut Evidence) {
        let Some(since) =
            self.blocked_since.filter(|_| self.is_blocked && evidence.turn.phase == Phase::Open)
        else {
            // A question that shares its message with other calls is answered on disk only when they end.
            if self.title == Title::Working && evidence.turn.calls.len() > 1 {
                evidence.turn.asks.clear();
            }
            return;
        };
        let calls = &evidence.turn.calls;
        let call = calls.iter().find(|call| needs_leave(&call.tool)).or(calls.first());
        let ask = evidence.turn.asks.first().cloned().unwrap_or_else(|| match call {
            Some(call) => Ask {
                mark: call.mark.clone(),
                reason: Reason::Permission,
                since,
                excerpt: call.excerpt.clone(),
            },
            // Such as the dialog about a quota that is used up.
            None => {
                let mark = Mark::new(format!("dialog-{}", self.began.as_millisecond()));
                Ask { mark, reason: Reason::Other, since, excerpt: None }
            }
        });
        if self.title == Title::ActionRequired {
            (evidence.status, evidence.status_source) = (Some(Status::Waiting(ask)), "its terminal's title");
        } else {
            evidence.approval = Some(ask);
        }
    }

    fn watches_title(&self, turn: &Turn) -> bool {
        // The answer to a lone question is written at once, and so is the end of an edit.
        let is_told_on_disk = match &turn.calls[..] {
            [] => true,
            [only] if DIALOGS.contains(&&*only.tool) || only.tool == DELEGATION => true,
            [_] => self.title == Title::ActionRequired && !matches!(self.expected, Expected::Nothing),
            _ => false,
        };
        self.title != Title::Useless && !is_told_on_disk && !is_under_way(turn, &self.expected)
    }

    fn watches_spinner(&self, turn: &Turn) -> bool {
        let is_needed = match &self.expected {
            _ if !turn.asks.is_empty() || turn.calls.iter().any(|call| call.tool == DELEGATION) => false,
            Expected::Command(launch) => launch.has_started() && turn.calls.len() > 1,
            Expected::End(_) => !self.is_blocked,
            Expected::Allowed => false,
            Expected::Nothing => true,
        };
        is_needed && self.spinner.is_told()
    }
}

impl Expected {
    /// A quick command beside a slow search has ended and is still `scheduled`, so every call must fit.
    fn of(turn: &Turn, process: &Process, world: &World) -> Expected {
        let mode = process.option("--approval-mode");
        let allows_all = process.has_argument(&["--yolo", "-y"]) || mode == Some("yolo");
        // A launcher whose worker is in a container has none of its commands below it.
        let is_worker = [WORKER_VARIABLE, SANDBOX_VARIABLE].iter().any(|it| process.variable(it).is_some());
        match turn.calls.first().filter(|_| turn.calls.iter().all(|call| needs_leave(&call.tool))) {
            Some(_) if allows_all => Expected::Allowed,
            Some(first) if turn.calls.iter().any(|call| call.tool == SHELL) => match is_worker {
                true => Expected::Command(Launch::new(first.since, TIME_TO_START, world.now)),
                false => Expected::Nothing,
            },
            Some(first) if mode != Some("auto_edit") => {
                Expected::End(world.now.place(first.since) + TIME_TO_START)
            }
            _ => Expected::Nothing,
        }
    }
}

fn needs_leave(tool: &str) -> bool {
    tool == SHELL || INSTANT.contains(&tool)
}

/// Whether nothing is left for the user to allow.
fn is_under_way(turn: &Turn, expected: &Expected) -> bool {
    match expected {
        Expected::Command(launch) => launch.has_started() && turn.calls.len() == 1,
        Expected::Allowed => true,
        Expected::End(_) | Expected::Nothing => false,
    }
}

/// None while a hook, or anything else that it started for these calls, keeps them from starting.
fn commands(process: &Process, turn: &Turn, world: &World) -> Option<Vec<Process>> {
    let children = world.processes.children(process.pid)?.into_iter();
    let (commands, others): (Vec<_>, Vec<_>) = children
        .filter_map(|child| world.processes.process(child, &[COMMAND_VARIABLE]))
        .partition(|child| child.variables.is_none() || child.variable(COMMAND_VARIABLE).is_some());
    let waited = world.now.steady.since(world.now.place(turn.calls.first()?.since));
    let is_new = |child: &Process| child.age <= waited;
    (commands.iter().any(is_new) || !others.iter().any(is_new)).then_some(commands)
}
