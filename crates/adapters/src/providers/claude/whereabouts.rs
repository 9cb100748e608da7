//! Claude Code has one process for each session. A second one would split the conversation in two.

use super::AGENT;
use super::registry::{self, Entry};
use crate::agent::Agent;
use crate::ids::is_plain_word;
use crate::process::{Presence, Process, Processes};
use crate::whereabouts::{Sought, Whereabouts};

pub(super) fn locate(sought: &Sought, processes: &dyn Processes) -> Whereabouts {
    let registry = registry::entries_in(&sought.root.join("sessions"));
    let is_its = |entry: &&Entry| entry.session == *sought.id && entry.is_a_claim();
    let runs = |entry: &&Entry| matches!(processes.check(&entry.claim), Presence::Running(_));
    if let Some(job) = registry.iter().filter(is_its).filter(runs).find_map(|entry| entry.job.as_deref()) {
        return in_the_background(job, processes);
    }
    if let found @ Whereabouts::In(_) = sought.by_its_owner(processes) {
        return found;
    }
    // Even "ended" is checked afresh: the user may have resumed it a moment ago.
    let Some(running) = processes.running(AGENT.name(), &[]) else {
        return Whereabouts::Unsure("the running programs cannot be listed".to_owned());
    };
    let mut unregistered = Vec::new();
    for process in running {
        match registry.iter().find(|entry| entry.claim.pid == process.pid) {
            Some(entry) if is_its(&entry) => return Whereabouts::In(vec![process.pid]),
            Some(_) => {}
            None => unregistered.push(process),
        }
    }
    let may_have_it = |process: &&Process| {
        let is_nearby = match (sought.cwd, &process.cwd) {
            (Some(ours), Some(its)) => ours.starts_with(its) || its.starts_with(ours),
            _ => true,
        };
        process.has_argument(&[sought.id.as_str()]) || sought.live != Some(false) && is_nearby
    };
    if let Some(process) = unregistered.iter().find(may_have_it) {
        return Whereabouts::Unsure(format!("the session may be open in Claude's process {}", process.pid));
    }
    let is_claimed =
        registry.iter().any(|entry| is_its(&entry)) || sought.live == Some(true) && sought.pid.is_none();
    if is_claimed && sought.live != Some(false) {
        return Whereabouts::Unsure("the session may be open out of sight, as in a container".to_owned());
    }
    Whereabouts::Closed
}

/// A background session's own process has no terminal that the user can see.
fn in_the_background(job: &str, processes: &dyn Processes) -> Whereabouts {
    let running = processes.running(AGENT.name(), &[]).unwrap_or_default();
    let attached = running.iter().filter(|it| it.has_argument(&["attach"]) && it.has_argument(&[job]));
    match Vec::from_iter(attached.map(|process| process.pid)) {
        pids if !pids.is_empty() => Whereabouts::Likely(pids),
        _ if is_plain_word(job) => Whereabouts::Detached(vec!["attach".to_owned(), job.to_owned()]),
        _ => Whereabouts::Unsure("the session runs in the background, under an unusable id".to_owned()),
    }
}
