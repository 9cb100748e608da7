//! zellij: the pane is in `ZELLIJ_PANE_ID`. It does not say which processes its clients are.

use super::host::Host;
use super::machine::{Call, Lineage, Process, Step};
use super::{Search, Seat, only};

pub(super) const HOST: Host = Host { is: |name| name == "zellij", find, ..Host::MUTE };

/// The first version with `focus-pane-id`.
const CAN_FOCUS: [u32; 3] = [0, 44, 1];

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let facts = search.facts;
    let (name, id) = (lineage.variable("ZELLIJ_SESSION_NAME")?, lineage.variable("ZELLIJ_PANE_ID")?);
    let pane = format!("terminal_{id}");
    let program = &lineage.terminal()?.program;
    let zellij = |arguments: &[&str]| {
        Call::new(program, arguments).passing("XDG_RUNTIME_DIR", lineage.variable("XDG_RUNTIME_DIR"))
    };
    let action = |arguments: &[&str]| zellij(&[&format!("--session={name}"), "action"]).with(arguments);
    let mut seat = Seat { place: format!("pane {id} of zellij session {name}"), ..Seat::default() };

    // Under a heading, each client's number and the pane that it is in.
    let listing = facts.ask(&action(&["list-clients"]))?;
    let viewed: Vec<_> = listing.lines().skip(1).filter_map(|row| row.split_whitespace().nth(1)).collect();
    if viewed.is_empty() {
        seat.caveat = Some("Pick the pane there.".to_owned());
        let outer = search.attached_by(zellij(&["attach", "--", name]));
        return Some(Seat { caveat: outer.caveat.clone().or(seat.caveat), ..seat }.within(outer));
    }
    let is_shown = viewed.iter().all(|viewed| *viewed == pane);
    if !is_shown {
        if facts.ask(&zellij(&["--version"])).is_some_and(|text| version(&text)[..] >= CAN_FOCUS[..]) {
            seat.steps.push(Step::Run(action(&["focus-pane-id", &pane])));
        } else {
            seat.caveat = Some("Pick the pane there: selecting it takes zellij 0.44.1.".to_owned());
        }
    }

    let mut clients = facts.running("zellij");
    clients.retain(|process| !process.has_argument(&["--server", "action"]));
    // A client can move to another session, so its arguments are a hint and no proof.
    seat.focused = is_shown && clients.len() == 1;
    let is_ours = |client: &&Process| clients.len() == 1 || client.has_argument(&[name]);
    let outer = match only(clients.iter().filter(is_ours)) {
        Some(client) => search.seat_of(client.clone()),
        None => Seat::default().out_of_reach("Its window could not be told from others."),
    };
    // Whoever asks from within the session is looking at it.
    let called_from_inside = facts.variable("ZELLIJ_SESSION_NAME").is_some_and(|ours| ours == name);
    Some(seat.within(if called_from_inside && outer.stays_hidden { Seat::default() } else { outer }))
}

fn version(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}
