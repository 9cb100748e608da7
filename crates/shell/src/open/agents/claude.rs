//! Claude Code: one process for each session. A second one would split the conversation in two.

use std::path::Path;

use adapters::Pid;
use serde::Deserialize;

use super::{Agent, DesktopApp, Whereabouts};
use crate::open::facts::{Facts, Process};
use crate::open::terminals::Search;

pub const AGENT: Agent = Agent {
    find,
    app: DesktopApp {
        name: "Claude Desktop",
        bundle: "com.anthropic.claudefordesktop",
        scheme: "claude://",
        // Not `resume`, which imports a copy.
        conversation: "code/continue?session=",
        id: |session| session.client_id.as_deref(),
    },
    editor_link: "anthropic.claude-code/open?session=",
};

fn find(search: &Search, root: &Path) -> Whereabouts {
    let Search { session, facts, .. } = *search;
    if let Some(process) = session.pid.and_then(|pid| facts.process(pid)) {
        return Whereabouts::At(search.seat_of(process));
    }
    // Even "ended" is checked afresh: the user may have resumed it a moment ago.
    let id = session.id.as_str();
    let registry = registry(root, facts);
    let mut unregistered = Vec::new();
    for process in facts.running(session.provider.name) {
        match registry.iter().find(|entry| entry.pid == process.pid) {
            Some(entry) if entry.session_id == id => return Whereabouts::At(search.seat_of(process)),
            Some(_) => {}
            None => unregistered.push(process),
        }
    }
    let may_have_it = |process: &&Process| {
        let is_nearby = match (&session.cwd, &process.cwd) {
            (Some(ours), Some(its)) => Path::new(ours).starts_with(its) || its.starts_with(ours),
            _ => true,
        };
        process.has_argument(&[id]) || session.live != Some(false) && is_nearby
    };
    if let Some(process) = unregistered.iter().find(may_have_it) {
        return Whereabouts::Unsure(format!("the session may be open in Claude's process {}", process.pid));
    }
    let is_claimed = registry.iter().any(|entry| entry.session_id == id)
        || session.live == Some(true) && session.pid.is_none();
    if is_claimed && session.live != Some(false) {
        return Whereabouts::Unsure("the session may be open out of sight, as in a container".to_owned());
    }
    Whereabouts::Closed
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    pid: Pid,
    session_id: String,
}

fn registry(root: &Path, facts: &dyn Facts) -> Vec<Entry> {
    let files = facts.files_in(&root.join("sessions"));
    // The folder also holds keys, which are none of our business.
    let entries = files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "json"));
    entries.filter_map(|file| serde_json::from_str(&facts.read(file)?).ok()).collect()
}
