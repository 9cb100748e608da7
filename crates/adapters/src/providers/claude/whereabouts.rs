//! Claude Code has one process for each session. A second one would split the conversation in two.

use super::{AGENT, registry};
use crate::agent::Agent;
use crate::process::{Process, Processes};
use crate::whereabouts::{Sought, Whereabouts};

pub(super) fn locate(sought: &Sought, processes: &dyn Processes) -> Whereabouts {
    if let found @ Whereabouts::In(_) = sought.by_its_owner(processes) {
        return found;
    }
    // Even "ended" is checked afresh: the user may have resumed it a moment ago.
    let Some(running) = processes.running(AGENT.name(), &[]) else {
        return Whereabouts::Unsure("the running programs cannot be listed".to_owned());
    };
    let registry = registry::claims_in(&sought.root.join("sessions"));
    let mut unregistered = Vec::new();
    for process in running {
        match registry.get(&process.pid) {
            Some(session) if session == sought.id => return Whereabouts::In(vec![process.pid]),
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
    let is_claimed = registry.values().any(|session| session == sought.id)
        || sought.live == Some(true) && sought.pid.is_none();
    if is_claimed && sought.live != Some(false) {
        return Whereabouts::Unsure("the session may be open out of sight, as in a container".to_owned());
    }
    Whereabouts::Closed
}
