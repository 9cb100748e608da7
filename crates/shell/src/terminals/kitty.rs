//! kitty: its remote control, where `allow_remote_control` and `listen_on` are set.

use serde::Deserialize;
use serde_json::{Value, json};

use super::host::Host;
use super::machine::{Call, Facts, Lineage, Step};
use super::{Search, Seat, window};

pub(super) const HOST: Host = Host { is: |name| name == "kitty", find, title, text, ..Host::MUTE };

const START: &str = "\x1bP@kitty-cmd";
const END: &str = "\x1b\\";

#[derive(Deserialize)]
struct Answer {
    data: String,
}

#[derive(Deserialize)]
struct OsWindow {
    platform_window_id: Option<u64>,
    is_focused: bool,
    tabs: Vec<Tab>,
}

#[derive(Deserialize)]
struct Tab {
    title: String,
    is_focused: bool,
    #[serde(default, alias = "is_active_tab")]
    is_active: bool,
    windows: Vec<Pane>,
}

#[derive(Deserialize)]
struct Pane {
    id: u64,
    pid: u32,
    title: String,
    is_focused: bool,
}

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let kitty = Call::new(&lineage.terminal()?.program, &["@", "--to", lineage.variable("KITTY_LISTEN_ON")?]);
    let listing = list(search.facts, lineage)?;
    let (frame, tab, pane) = pane_in(&listing, lineage)?;

    let front_tab = frame.tabs.iter().find(|tab| tab.is_active || tab.is_focused);
    // kitty asks for the focus itself, but a window manager may only mark it as urgent.
    let outer = window::raise(search, lineage, |it| match frame.platform_window_id {
        Some(id) => it.x11_id == Some(id),
        None => front_tab.is_some_and(|tab| tab.title == it.title),
    });
    let outer = if frame.is_focused && outer.stays_hidden { Seat::default() } else { outer };
    let seat = Seat {
        place: format!("kitty pane {}", pane.id),
        steps: vec![Step::Run(kitty.with(&["focus-window", "--match", &format!("id:{}", pane.id)]))],
        focused: frame.is_focused && tab.is_focused && pane.is_focused,
        ..Seat::default()
    };
    Some(seat.within(Seat { place: String::new(), focused: true, ..outer }))
}

fn title(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    Some(pane_in(&list(facts, lineage)?, lineage)?.2.title.clone())
}

fn text(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    let id = pane_in(&list(facts, lineage)?, lineage)?.2.id;
    ask(facts, lineage, "get-text", json!({"match": format!("id:{id}"), "extent": "screen"}))
}

fn pane_in<'a>(listing: &'a [OsWindow], lineage: &Lineage) -> Option<(&'a OsWindow, &'a Tab, &'a Pane)> {
    let tabs = listing.iter().flat_map(|frame| frame.tabs.iter().map(move |tab| (frame, tab)));
    let mut panes = tabs.flat_map(|(frame, tab)| tab.windows.iter().map(move |pane| (frame, tab, pane)));
    panes.find(|(.., pane)| lineage.includes(pane.pid))
}

fn list(facts: &dyn Facts, lineage: &Lineage) -> Option<Vec<OsWindow>> {
    serde_json::from_str(&ask(facts, lineage, "ls", json!({}))?).ok()
}

/// `kitty @`, without the start of a program that can take longer than an alert waits.
fn ask(facts: &dyn Facts, lineage: &Lineage, command: &str, payload: Value) -> Option<String> {
    let socket = lineage.variable("KITTY_LISTEN_ON")?.strip_prefix("unix:")?;
    let question = json!({"cmd": command, "version": [0, 14, 2], "payload": payload});
    let answer = facts.ask_socket(socket, &format!("{START}{question}{END}"), END)?;
    Some(serde_json::from_str::<Answer>(answer.trim_start_matches(START)).ok()?.data)
}
