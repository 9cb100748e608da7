//! A daemon writes Codex's threads, and nothing but a title or a folder ties one to its terminal.

use super::AGENT;
use crate::agent::Agent;
use crate::details::Client;
use crate::panes::{Panes, title_names};
use crate::process::{Process, Processes};
use crate::whereabouts::{Sought, Whereabouts};

const SERVER: &str = "app-server";
/// Arguments of a `codex` that shows no thread.
const HEADLESS: &[&str] = &[SERVER, "exec", "mcp-server", "sandbox"];
/// Arguments of a `codex` that writes its own threads, and so shows none of the daemon's.
const IN_PROCESS: &[&str] = &["--no-daemon", "-c", "--config", "-p", "--profile", "--oss", "--strict-config"];

pub(super) fn locate(sought: &Sought, processes: &dyn Processes, panes: &dyn Panes) -> Whereabouts {
    let under_daemon = match sought.pid.and_then(|pid| processes.process(pid, &[])) {
        Some(writer) if sought.client == Client::Editor || !writer.has_argument(&[SERVER]) => {
            return Whereabouts::In(vec![writer.pid]);
        }
        None if sought.live == Some(false) => return Whereabouts::Closed,
        writer => writer.is_some(),
    };

    let running = processes.running(AGENT.name(), &[]).unwrap_or_default();
    let is_client = |process: &&Process| {
        let is_launcher =
            running.iter().any(|child| child.parent == Some(process.pid) && !child.has_argument(HEADLESS));
        !(is_launcher || process.has_argument(HEADLESS) || under_daemon && process.has_argument(IN_PROCESS))
    };
    let (mut by_title, mut by_folder) = (Vec::new(), Vec::new());
    for client in running.iter().filter(is_client) {
        let in_folder = client.cwd.is_some() && client.cwd.as_deref() == sought.cwd;
        match panes.title(client.pid).and_then(|title| shows(&title, sought, in_folder)) {
            Some(true) => by_title.push(client.pid),
            None if in_folder => by_folder.push(client.pid),
            _ => {}
        }
    }
    match (by_title.is_empty(), by_folder.is_empty()) {
        (false, _) => Whereabouts::In(by_title),
        (true, false) => Whereabouts::Likely(by_folder),
        // Resuming is safe even while the daemon has the thread: the new terminal attaches to it.
        (true, true) => Whereabouts::Closed,
    }
}

/// Whether a terminal titled `… | thread | project` shows the session. None if the title does not tell.
fn shows(title: &str, sought: &Sought, in_folder: bool) -> Option<bool> {
    let (before, project) = title.rsplit_once(" | ")?;
    let in_project = sought.cwd?.iter().any(|folder| folder == project);
    if title_names(title, sought.title?) {
        return Some(in_folder || in_project);
    }
    (in_project && !before.ends_with("Action Required")).then_some(false)
}
