//! Chooses the path to a session.

use std::path::{Path, PathBuf};

use adapters::{Client, is_plain_word};
use aggregator::{Host, Session};

use super::agents::{self, Agent, Whereabouts};
use super::facts::{Facts, Os};
use super::launch::{self, Job};
use super::plan::{Call, Goal, Plan, Step};
use super::terminals::Search;
use crate::folders::Folders;
use crate::settings::Settings;

pub fn plan(session: &Session, settings: &Settings, folders: &Folders, facts: &dyn Facts) -> Plan {
    if let Some(host) = &session.host {
        return attach(session, host, settings);
    }
    let Some(agent) = agents::of(session) else {
        return Plan::stay(format!("there is no way to open a {} session", session.provider.label));
    };
    if session.client == Client::Desktop {
        return desktop_app(session, agent, facts);
    }
    let search = Search { facts, session, terminal: &settings.commands.terminal, home: Some(&folders.home) };
    let root = session.root.as_ref().map_or_else(|| folders.root(session.provider), PathBuf::from);
    match (agent.find)(&search, &root) {
        Whereabouts::At(seat) if !seat.steps.is_empty() => {
            Plan::new(Goal::Go(seat.place), seat.steps, seat.caveat)
        }
        Whereabouts::At(seat) => {
            let why = format!("the session is in {}{}", seat.place, in_folder(session));
            Plan::new(Goal::Stay(why), Vec::new(), seat.caveat)
        }
        Whereabouts::Unsure(why) => Plan::stay(format!("{why}{}", in_folder(session))),
        Whereabouts::Closed => resume(&search, &root, folders),
    }
}

pub fn user_is_at(session: &Session, facts: &dyn Facts) -> bool {
    let is_in_a_pane_here =
        session.host.is_none() && session.client == Client::Terminal && session.live == Some(true);
    let (true, Some(agent), Some(root)) = (is_in_a_pane_here, agents::of(session), &session.root) else {
        return false;
    };
    let search = Search { facts, session, terminal: &[], home: None };
    matches!((agent.find)(&search, Path::new(root)), Whereabouts::At(seat) if seat.focused)
}

pub fn safe(id: &str) -> Option<&str> {
    is_plain_word(id).then_some(id)
}

const UNSAFE_ID: &str = "the session's id is not safe to pass on";

fn attach(session: &Session, host: &Host, settings: &Settings) -> Plan {
    let Some(id) = safe(session.id.as_str()) else { return Plan::stay(UNSAFE_ID) };
    let attach = settings.remote_named(host).into_iter().flat_map(|remote| &remote.attach);
    let words: Vec<_> = attach.map(|word| word.replace("{id}", id)).collect();
    match Call::from_words(&words) {
        Some(call) => Plan::new(Goal::Go(format!("the session on {host}")), vec![Step::Start(call)], None),
        None => Plan::stay(format!(
            "the session is on {host}{}, and that remote has no `attach` command",
            in_folder(session)
        )),
    }
}

fn desktop_app(session: &Session, agent: &Agent, facts: &dyn Facts) -> Plan {
    let app = &agent.app;
    let open = |link: String| match facts.os() {
        // Stale copies of an app also claim its links.
        Os::Mac => Step::Run(Call::new("open", &["-b", app.bundle, &link])),
        _ => Step::OpenLink(link),
    };
    if let Some(id) = (app.id)(session).and_then(safe) {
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

fn resume(search: &Search, root: &Path, folders: &Folders) -> Plan {
    let Search { session, facts, .. } = *search;
    let provider = session.provider;
    let Some(id) = safe(session.id.as_str()) else { return Plan::stay(UNSAFE_ID) };
    let command = Call::new(provider.name, &[provider.resume_argument, id]);
    let by_hand =
        |obstacle| format!("{obstacle}. To resume the session, run `{command}`{}", in_folder(session));
    let Some(folder) = session.cwd.clone().filter(|cwd| facts.is_folder(Path::new(cwd))) else {
        return Plan::stay(by_hand("its folder is not there"));
    };
    let usual = folders.home.join(provider.root_folder);
    let mut job = Call { folder: Some(folder), ..command.clone() };
    if root != usual || folders.root(provider) != usual {
        // Naming even the usual root would make Claude look for its settings elsewhere.
        job.variables.push((provider.root_variable, (root != usual).then(|| root.display().to_string())));
    }
    match launch::in_terminal(job, search) {
        Some(Job { terminal, step }) => Plan::new(Goal::Resume(terminal), vec![step], None),
        None => Plan::stay(by_hand(launch::NO_TERMINAL)),
    }
}

fn in_folder(session: &Session) -> String {
    session.cwd.as_ref().map(|cwd| format!(" (folder {cwd})")).unwrap_or_default()
}
