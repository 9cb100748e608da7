//! Chooses the path to a session.

use std::path::{Path, PathBuf};

use adapters::{Client, DesktopApp, Pid, Sought, Whereabouts, is_plain_word};
use aggregator::Session;

use super::plan::{Goal, Plan, in_folder};
use super::remote;
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;
use crate::terminals::launch::{self, Job};
use crate::terminals::machine::{Call, Facts, Os, Step};
use crate::terminals::{PanesOf, Search, Seat, only};

pub fn plan(session: &Session, settings: &Settings, folders: &Folders, facts: &dyn Facts) -> Plan {
    let search = Search { facts, session, terminal: &settings.commands.terminal, home: Some(&folders.home) };
    if let Some(host) = &session.host {
        let Some(id) = safe(session.id.as_str()) else { return Plan::stay(UNSAFE_ID) };
        return remote::plan(&search, host, settings.remote_named(host), id);
    }
    if let Some(app) = session.provider.desktop_app().filter(|_| session.client == Client::Desktop) {
        return desktop_app(session, app, facts);
    }
    let root = session.root.as_ref().map_or_else(|| folders.root(session.provider), PathBuf::from);
    match find(&search, &root) {
        Found::At(seat) => Plan::to(seat, &search),
        Found::Unsure(why) => Plan::stay(format!("{why}{}", in_folder(session))),
        Found::Nowhere(arguments) => resume(&search, arguments, &root, folders),
    }
}

pub fn user_is_at(session: &Session, facts: &dyn Facts) -> bool {
    let search = Search { facts, session, terminal: &[], home: None };
    root_if_in_a_pane(session)
        .is_some_and(|root| matches!(find(&search, root), Found::At(seat) if seat.focused))
}

pub fn shown_by(session: &Session, facts: &dyn Facts) -> Option<Pid> {
    match locate(session, root_if_in_a_pane(session)?, facts) {
        Whereabouts::In(pids) | Whereabouts::Likely(pids) => only(pids),
        _ => None,
    }
}

fn root_if_in_a_pane(session: &Session) -> Option<&Path> {
    let is_in_a_pane_here =
        session.host.is_none() && session.client == Client::Terminal && session.live == Some(true);
    session.root.as_deref().filter(|_| is_in_a_pane_here).map(Path::new)
}

enum Found {
    At(Seat),
    /// No terminal shows it. These arguments make the agent's program do so.
    Nowhere(Vec<String>),
    Unsure(String),
}

fn locate(session: &Session, root: &Path, facts: &dyn Facts) -> Whereabouts {
    let sought = Sought {
        id: &session.id,
        root,
        pid: session.pid,
        live: session.live,
        client: session.client,
        cwd: session.cwd.as_deref().map(Path::new),
        title: session.title.as_deref(),
    };
    session.provider.locate(&sought, facts.processes(), &PanesOf(facts))
}

fn find(search: &Search, root: &Path) -> Found {
    let Search { session, facts, .. } = *search;
    let (pids, is_proven) = match locate(session, root, facts) {
        Whereabouts::In(pids) => (pids, true),
        Whereabouts::Likely(pids) => (pids, false),
        Whereabouts::Detached(arguments) => return Found::Nowhere(arguments),
        Whereabouts::Closed => return Found::Nowhere(session.provider.resume_arguments(&session.id)),
        Whereabouts::Unsure(why) => return Found::Unsure(why),
    };
    let mut seats: Vec<_> =
        pids.into_iter().filter_map(|pid| Some(search.seat_of(facts.process(pid)?))).collect();
    // Tabs of a window that can only be raised as a whole are one destination.
    seats.dedup_by(|one, other| one.place == other.place && one.steps == other.steps);
    match <[Seat; 1]>::try_from(seats) {
        Ok([seat]) => Found::At(Seat { focused: seat.focused && is_proven, ..seat }),
        Err(seats) if seats.is_empty() => Found::Unsure("the session's process has just ended".to_owned()),
        Err(seats) => {
            let places: Vec<_> = seats.iter().map(|seat| seat.place.as_str()).collect();
            Found::Unsure(format!("the session could be in {}", places.join(" or ")))
        }
    }
}

fn safe(id: &str) -> Option<&str> {
    is_plain_word(id).then_some(id)
}

const UNSAFE_ID: &str = "the session's id is not safe to pass on";

fn desktop_app(session: &Session, app: &DesktopApp, facts: &dyn Facts) -> Plan {
    let open = |link: String| match (facts.os(), facts.variable("XDG_ACTIVATION_TOKEN")) {
        // Stale copies of an app also claim its links.
        (Os::Mac, _) => Step::Run(Call::new("open", &["-b", app.bundle, &link])),
        (Os::Linux, Some(token)) => {
            Step::Start(Call::new("xdg-open", &[&link]).passing("XDG_ACTIVATION_TOKEN", Some(&token)))
        }
        _ => Step::OpenLink(link),
    };
    let id = if app.has_own_ids { session.client_id.as_deref() } else { Some(session.id.as_str()) };
    if let Some(id) = id.and_then(safe) {
        let goal = Goal::Go(format!("the conversation in {}", app.name));
        return Plan::new(goal, vec![open(format!("{}{}{id}", app.scheme, app.conversation))], None);
    }
    let copy = session.title.clone().map(|text| Step::Copy { text, with: clipboard(facts) });
    let advice = if copy.is_some() { ": search for its title, which is on the clipboard" } else { "" };
    let steps = [open(app.scheme.to_owned())].into_iter().chain(copy).collect();
    Plan::new(Goal::Go(app.name.to_owned()), steps, Some(format!("The conversation has no link{advice}.")))
}

/// A program, because on Linux the text is lost when whoever copied it exits.
fn clipboard(facts: &dyn Facts) -> Call {
    match facts.os() {
        Os::Mac => Call::new("pbcopy", &[]).passing("LC_CTYPE", Some("UTF-8")),
        Os::Windows => Call::new("clip", &[]),
        Os::Linux if facts.variable("WAYLAND_DISPLAY").is_some() => Call::new("wl-copy", &[]),
        Os::Linux => Call::new("xclip", &["-selection", "clipboard"]),
    }
}

fn resume(search: &Search, arguments: Vec<String>, root: &Path, folders: &Folders) -> Plan {
    let Search { session, facts, .. } = *search;
    let provider = session.provider;
    if safe(session.id.as_str()).is_none() {
        return Plan::stay(UNSAFE_ID);
    }
    let command = Call { arguments, ..Call::new(provider.name(), &[]) };
    let by_hand =
        |obstacle| format!("{obstacle}. To resume the session, run `{command}`{}", in_folder(session));
    let Some(folder) = session.cwd.clone().filter(|cwd| facts.is_folder(Path::new(cwd))) else {
        return Plan::stay(by_hand("its folder is not there"));
    };
    let usual = provider.root().usual(&folders.home);
    let mut job = Call { folder: Some(folder), ..command.clone() };
    if root != usual || folders.root(provider) != usual {
        // Naming even the usual root can make an agent look for its settings elsewhere.
        let value = provider.root().value_for(root).filter(|_| root != usual);
        job.variables.push((provider.root().variable, value.map(|value| value.display().to_string())));
    }
    match launch::in_terminal(job, search) {
        Some(Job { terminal, step }) => Plan::new(Goal::Resume(terminal), vec![step], None),
        None => Plan::stay(by_hand(launch::NO_TERMINAL)),
    }
}
