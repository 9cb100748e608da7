//! WezTerm: the pane is in `WEZTERM_PANE`, and `wezterm cli` selects it.

use serde::Deserialize;

use super::host::Host;
use super::machine::{Call, Facts, Lineage, Os, Step};
use super::{Search, Seat, only, window};

pub(super) const HOST: Host = Host { is: |name| name == "wezterm-gui", find, title, text, ..Host::MUTE };

#[derive(Deserialize)]
struct Pane {
    pane_id: u64,
    #[serde(default)]
    window_id: u64,
    title: String,
    window_title: Option<String>,
}

#[derive(Deserialize)]
struct Client {
    focused_pane_id: Option<u64>,
}

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let (facts, id) = (search.facts, id(lineage)?);
    let panes = list(facts, lineage)?;
    let pane = panes.iter().find(|pane| pane.pane_id == id)?;
    let clients: Option<Vec<Client>> = facts.ask_json(&cli(lineage, &["list-clients", "--format", "json"])?);

    // With several tabs, a window's title starts with "[2/3] ".
    let is_its_window = |title: &str| pane.window_title.as_ref().is_some_and(|its| title.ends_with(its));
    let outer = window::raise(search, lineage, |window| is_its_window(&window.title));
    // Selecting a pane raises nothing, and macOS brings up the app's last window.
    let may_be_another = facts.os() == Os::Mac && panes.iter().any(|other| other.window_id != pane.window_id);
    let seat = Seat {
        place: format!("WezTerm pane {id}"),
        steps: vec![Step::Run(cli(lineage, &["activate-pane", "--pane-id", &id.to_string()])?)],
        caveat: may_be_another.then(|| "Another of its windows may be in front.".to_owned()),
        focused: clients.and_then(only).is_some_and(|client| client.focused_pane_id == Some(id)),
        ..Seat::default()
    };
    Some(seat.within(Seat { place: String::new(), ..outer }))
}

fn title(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    let id = id(lineage)?;
    Some(list(facts, lineage)?.into_iter().find(|pane| pane.pane_id == id)?.title)
}

fn text(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    facts.ask(&cli(lineage, &["get-text", "--pane-id", &id(lineage)?.to_string()])?)
}

fn id(lineage: &Lineage) -> Option<u64> {
    lineage.variable("WEZTERM_PANE")?.parse().ok()
}

fn list(facts: &dyn Facts, lineage: &Lineage) -> Option<Vec<Pane>> {
    facts.ask_json(&cli(lineage, &["list", "--format", "json"])?)
}

fn cli(lineage: &Lineage, arguments: &[&str]) -> Option<Call> {
    let (folder, extension) = lineage.terminal()?.program.rsplit_once("wezterm-gui")?;
    let call = Call::new(&format!("{folder}wezterm{extension}"), &["cli", "--no-auto-start"]);
    Some(call.with(arguments).passing("WEZTERM_UNIX_SOCKET", lineage.variable("WEZTERM_UNIX_SOCKET")))
}
