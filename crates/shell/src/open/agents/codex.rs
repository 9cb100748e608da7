//! Codex: a daemon writes the threads, and nothing but a title or a folder ties one to its terminal.

use std::path::Path;

use adapters::Client;
use aggregator::Session;

use super::{Agent, DesktopApp, Whereabouts};
use crate::open::facts::Process;
use crate::open::terminals::{Search, Seat, title_names};

pub const AGENT: Agent = Agent {
    find,
    app: DesktopApp {
        name: "the Codex app",
        bundle: "com.openai.codex",
        scheme: "codex://",
        conversation: "threads/",
        id: |session| Some(session.id.as_str()),
    },
    editor_link: "openai.chatgpt/local/",
};

const SERVER: &str = "app-server";
/// Arguments of a `codex` that shows no thread.
const HEADLESS: &[&str] = &[SERVER, "exec", "mcp-server", "sandbox"];
/// Arguments of a `codex` that writes its own threads, and so shows none of the daemon's.
const IN_PROCESS: &[&str] = &["--no-daemon", "-c", "--config", "-p", "--profile", "--oss", "--strict-config"];

fn find(search: &Search, _root: &Path) -> Whereabouts {
    let Search { session, facts, .. } = *search;
    let writer = session.pid.and_then(|pid| facts.process(pid));
    let under_daemon = match writer {
        Some(writer) if session.client == Client::Editor || !writer.has_argument(&[SERVER]) => {
            return Whereabouts::At(search.seat_of(writer));
        }
        None if session.live == Some(false) => return Whereabouts::Closed,
        writer => writer.is_some(),
    };

    let running = facts.running(session.provider.name);
    let is_client = |process: &&Process| {
        let is_launcher =
            running.iter().any(|child| child.parent == Some(process.pid) && !child.has_argument(HEADLESS));
        !(is_launcher || process.has_argument(HEADLESS) || under_daemon && process.has_argument(IN_PROCESS))
    };
    let (mut by_title, mut by_folder) = (Vec::new(), Vec::new());
    for client in running.iter().filter(is_client) {
        let in_folder =
            client.cwd.is_some() && client.cwd.as_deref() == session.cwd.as_deref().map(Path::new);
        let seat = search.seat_of(client.clone());
        match seat.title.as_deref().and_then(|title| shows(title, session, in_folder)) {
            Some(true) => by_title.push(seat),
            // A folder is a good guess for a jump, but no reason to hold an alert back.
            None if in_folder => by_folder.push(Seat { focused: false, ..seat }),
            _ => {}
        }
    }

    let mut seats = if by_title.is_empty() { by_folder } else { by_title };
    // Tabs of a window that can only be raised as a whole are one destination.
    seats.dedup_by(|one, other| one.place == other.place && one.steps == other.steps);
    if seats.len() > 1 {
        let places: Vec<_> = seats.iter().map(|seat| seat.place.as_str()).collect();
        return Whereabouts::Unsure(format!("the session could be in {}", places.join(" or ")));
    }
    // Resuming is safe even while the daemon has the thread: the new terminal attaches to it.
    seats.pop().map_or(Whereabouts::Closed, Whereabouts::At)
}

/// Whether a terminal titled `… | thread | project` shows `session`. `None` if the title does not tell.
fn shows(title: &str, session: &Session, in_folder: bool) -> Option<bool> {
    let (before, project) = title.rsplit_once(" | ")?;
    let in_project = Path::new(session.cwd.as_ref()?).iter().any(|folder| folder == project);
    if title_names(title, session) {
        return Some(in_folder || in_project);
    }
    (in_project && session.title.is_some() && !before.ends_with("Action Required")).then_some(false)
}
