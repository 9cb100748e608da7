//! WezTerm: the pane is in `WEZTERM_PANE`, and `wezterm cli` selects it.

use serde::Deserialize;

use super::{Host, Lineage, Search, Seat};
use crate::open::plan::{Call, Step};
use crate::open::{only, windows};

pub(super) const HOST: Host = Host { is: |name| name == "wezterm-gui", term_program: None, find };

#[derive(Deserialize)]
struct Pane {
    pane_id: u64,
    title: String,
    window_title: Option<String>,
}

#[derive(Deserialize)]
struct Client {
    focused_pane_id: Option<u64>,
}

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let id: u64 = lineage.variable("WEZTERM_PANE")?.parse().ok()?;
    let (folder, extension) = lineage.terminal()?.program.rsplit_once("wezterm-gui")?;
    let cli = |arguments: &[&str]| {
        let call = Call::new(&format!("{folder}wezterm{extension}"), &["cli", "--no-auto-start"]);
        call.with(arguments).passing("WEZTERM_UNIX_SOCKET", lineage.variable("WEZTERM_UNIX_SOCKET"))
    };
    let panes: Vec<Pane> = search.facts.ask_json(&cli(&["list", "--format", "json"]))?;
    let pane = panes.into_iter().find(|pane| pane.pane_id == id)?;
    let clients: Option<Vec<Client>> = search.facts.ask_json(&cli(&["list-clients", "--format", "json"]));

    // With several tabs, a window's title starts with "[2/3] ".
    let is_its_window = |title: &str| pane.window_title.as_ref().is_some_and(|its| title.ends_with(its));
    let outer = windows::raise(search, lineage, |window| is_its_window(&window.title));
    let seat = Seat {
        place: format!("WezTerm pane {id}"),
        steps: vec![Step::Run(cli(&["activate-pane", "--pane-id", &id.to_string()]))],
        caveat: None,
        title: Some(pane.title),
        focused: clients.and_then(only).is_some_and(|client| client.focused_pane_id == Some(id)),
    };
    Some(seat.within(Seat { place: String::new(), ..outer }))
}
