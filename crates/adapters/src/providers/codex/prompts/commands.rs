//! The processes of a thread's commands, and which step each of them belongs to.

use std::collections::BTreeMap;
use std::time::Duration;

use watcher::{Now, Steady};

use crate::ids::{Pid, SessionId};
use crate::process::Process;
use crate::providers::codex::rollout::{Action, THREAD_VARIABLE};
use crate::providers::codex::terminals::PROGRAM;
use crate::source::World;

/// Set where a sandbox leaves no wrapper to see, as on macOS.
const SANDBOX_VARIABLE: &str = "CODEX_SANDBOX";
/// Runs the scripts. The first of them starts it.
const SCRIPT_HOST: &str = "codex-code-mode";
/// How many of Codex's helpers may stand between the writer and a command.
const HELPER_DEPTH: usize = 3;
/// By now a new process has become the program that it will stay.
const SETTLED: Duration = Duration::from_secs(1);

/// The children of each writer, listed at most once in an update.
#[derive(Default)]
pub(super) struct Children {
    listed: BTreeMap<Pid, Option<Vec<Process>>>,
    /// Servers and the like, which need not be read again, and when they were last listed.
    bystanders: BTreeMap<Pid, Vec<(Steady, Process)>>,
}

/// A writer's children, as they concern one thread.
pub(super) struct Family {
    pub(super) commands: Vec<Process>,
    /// Hooks, helpers and servers.
    pub(super) others: Vec<Process>,
}

impl Children {
    /// Begins an update, in which only these writers can be asked about.
    pub(super) fn renew(&mut self, is_wanted: impl Fn(Pid) -> bool) {
        self.listed.clear();
        self.bystanders.retain(|&writer, _| is_wanted(writer));
    }

    pub(super) fn of(&mut self, thread: &SessionId, writer: Pid, world: &World) -> Option<Family> {
        let bystanders = self.bystanders.entry(writer).or_default();
        let children =
            self.listed.entry(writer).or_insert_with(|| list(writer, bystanders, world)).as_ref()?;
        // One that hides its environment, as under sudo, may be the command. A doubt must not raise an alert.
        let is_its = |child: &&Process| {
            child.variables.is_none() || child.variable(THREAD_VARIABLE) == Some(thread.as_str())
        };
        let is_other = |child: &&Process| !is_command(child) && !child.name.starts_with(SCRIPT_HOST);
        Some(Family {
            commands: children.iter().filter(is_its).cloned().collect(),
            others: children.iter().filter(is_other).cloned().collect(),
        })
    }
}

fn list(writer: Pid, bystanders: &mut Vec<(Steady, Process)>, world: &World) -> Option<Vec<Process>> {
    let World { processes, now: Now { steady: now, .. }, .. } = world;
    let read = |pid| match bystanders.iter().find(|(_, known)| known.pid == pid) {
        Some((then, known)) => Some(Process { age: known.age + now.since(*then), ..known.clone() }),
        None => processes.process(pid, &[THREAD_VARIABLE, SANDBOX_VARIABLE]),
    };
    let (mut found, mut level) = (Vec::new(), processes.children(writer)?);
    for _ in 0..HELPER_DEPTH {
        for child in std::mem::take(&mut level).into_iter().filter_map(read) {
            if !is_command(&child) && child.name.starts_with(PROGRAM) && !child.name.starts_with(SCRIPT_HOST)
            {
                level.extend(processes.children(child.pid).unwrap_or_default());
            }
            found.push(child);
        }
    }
    let settled = found.iter().filter(|child| !is_command(child) && child.age > SETTLED);
    *bystanders = settled.map(|child| (*now, Process { arguments: Vec::new(), ..child.clone() })).collect();
    Some(found)
}

fn is_command(process: &Process) -> bool {
    process.variables.is_none() || process.variable(THREAD_VARIABLE).is_some()
}

/// For each step, its process. They are told apart by their text, then by whether they are sandboxed, and
/// last by their order. `could_be` tells whether a process is young enough for the step at that index.
pub(super) fn assign<'a>(
    steps: &[&Action],
    commands: &'a [Process],
    could_be: impl Fn(usize, &Process) -> bool,
) -> Vec<Option<&'a Process>> {
    let (mut assigned, mut free) = (vec![None; steps.len()], Vec::from_iter(commands));
    type Test = fn(Option<&str>, bool, &Process) -> bool;
    let tests: [Test; 3] = [
        |start, _, process| start.is_some_and(|start| runs_text(process, start)),
        |_, leaves_sandbox, process| leaves_sandbox != is_sandboxed(process),
        |_, _, _| true,
    ];
    for fits in tests {
        for (index, step) in steps.iter().enumerate() {
            if let (Action::Command { start, leaves_sandbox }, None) = (step, assigned[index]) {
                let is_its = |process: &&Process| {
                    could_be(index, process) && fits(start.as_deref(), *leaves_sandbox, process)
                };
                assigned[index] = free.iter().position(is_its).map(|found| free.remove(found));
            }
        }
    }
    assigned
}

/// The text is a shell's last argument, quoted once more by the sandbox. The shell can also have handed its
/// process over to the last program in that text.
fn runs_text(process: &Process, start: &str) -> bool {
    process.arguments.last().is_some_and(|last| {
        last.starts_with(start)
            || last.contains(&format!("'{start}"))
            || start.ends_with(&process.arguments.join(" "))
    })
}

fn is_sandboxed(process: &Process) -> bool {
    process.name.starts_with("codex-linux-san") || process.variable(SANDBOX_VARIABLE).is_some()
}
