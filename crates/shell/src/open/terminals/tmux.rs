//! tmux: the server is in `TMUX`, and the pane is the one whose process is an ancestor.

use std::cmp::Reverse;

use adapters::Pid;

use super::{Host, Lineage, Search, Seat};
use crate::open::plan::{Call, Step};

pub(super) const HOST: Host = Host { is: |name| name.starts_with("tmux"), term_program: None, find };

const PANES: &str = "pane\t#{pane_pid}\t#{session_id}\t#{window_id}\t#{pane_id}\t#{window_active}#{pane_active}\t\
                     #{session_name}:#{window_index}.#{pane_index}\t#{pane_title}";
const CLIENTS: &str =
    "client\t#{client_pid}\t#{session_id}\t#{client_activity}\t#{client_control_mode}\t#{client_name}";

/// A pane as one tmux session has it. A linked window is in several.
struct Pane<'a> {
    session: &'a str,
    target: String,
    is_current: bool,
    label: &'a str,
    title: &'a str,
}

struct Client<'a> {
    pid: Pid,
    session: &'a str,
    activity: u64,
    /// Another program draws the panes, so tmux does not know which is in front.
    is_control: bool,
    name: &'a str,
}

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let facts = search.facts;
    let socket = socket(lineage.variable("TMUX")?)?;
    // The server's own executable speaks its protocol, and need not be on our PATH.
    let program = &lineage.terminal()?.program;
    let tmux = |arguments: &[&str]| Call::new(program, &["-S", socket]).with(arguments);
    let listing =
        facts.ask(&tmux(&["-u", "list-panes", "-a", "-F", PANES, ";", "list-clients", "-F", CLIENTS]))?;
    let (panes, mut clients) = parse(&listing, lineage);
    let first = panes.first()?;
    let pane_of = |client: &Client| panes.iter().find(|pane| pane.session == client.session);
    let seat = |pane: &Pane, steps, focused| Seat {
        place: format!("tmux pane {}", pane.label),
        steps,
        caveat: None,
        title: Some(pane.title.to_owned()),
        focused,
    };

    // With no window to raise, only the client that was typed into last is in front of the user.
    let can_raise = facts.has_desktop();
    clients.sort_by_key(|client| Reverse((can_raise && pane_of(client).is_some(), client.activity)));
    let mut shown: Vec<_> = clients
        .iter()
        .filter_map(|client| Some((client, search.seat_of(facts.process(client.pid)?))))
        .collect();
    shown.sort_by_key(|(_, outer)| can_raise && outer.steps.is_empty());
    let focused = shown.iter().any(|(client, outer)| {
        outer.focused && !client.is_control && pane_of(client).is_some_and(|pane| pane.is_current)
    });

    let called_from_inside = facts.variable("TMUX").is_some_and(|ours| self::socket(&ours) == Some(socket));
    let attach_here = !can_raise && facts.has_terminal() && !called_from_inside;
    let found = match shown.into_iter().next().filter(|_| !attach_here) {
        Some((client, outer)) => {
            let pane = pane_of(client).unwrap_or(first);
            let switch = tmux(&["switch-client", "-c", client.name, "-t", &pane.target]);
            let outer = if can_raise || !outer.steps.is_empty() { outer } else { Seat::default() };
            seat(pane, vec![Step::Run(switch)], false).within(outer)
        }
        None => {
            seat(first, Vec::new(), false).within(search.attached_by(tmux(&["attach", "-t", &first.target])))
        }
    };
    Some(Seat { focused, ..found })
}

/// `TMUX` is "socket,pid,session", and the socket's path can have commas of its own.
fn socket(variable: &str) -> Option<&str> {
    variable.rsplitn(3, ',').nth(2)
}

fn parse<'a>(listing: &'a str, lineage: &Lineage) -> (Vec<Pane<'a>>, Vec<Client<'a>>) {
    let (mut panes, mut clients) = (Vec::new(), Vec::new());
    for line in listing.lines() {
        let fields: Vec<_> = line.splitn(8, '\t').collect();
        let Some(Ok(pid)) = fields.get(1).map(|pid| pid.parse()) else { continue };
        match fields[..] {
            ["pane", _, session, window, pane, active, label, title] if lineage.includes(pid) => {
                let target = format!("{session}:{window}.{pane}");
                panes.push(Pane { session, target, is_current: active == "11", label, title });
            }
            ["client", _, session, activity, control, name] => {
                let activity = activity.parse().unwrap_or_default();
                clients.push(Client { pid: Pid(pid), session, activity, is_control: control == "1", name });
            }
            _ => {}
        }
    }
    (panes, clients)
}
