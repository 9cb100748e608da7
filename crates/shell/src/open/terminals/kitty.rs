//! kitty: its remote control, where `allow_remote_control` and `listen_on` are set.

use serde::Deserialize;

use super::{Host, Lineage, Search, Seat};
use crate::open::plan::{Call, Step};
use crate::open::windows;

pub(super) const HOST: Host = Host { is: |name| name == "kitty", term_program: None, find };

const START: &str = "\x1bP@kitty-cmd";
const END: &str = "\x1b\\";

#[derive(Deserialize)]
struct Answer {
    /// More JSON.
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
    let address = lineage.variable("KITTY_LISTEN_ON")?;
    let kitty = Call::new(&lineage.terminal()?.program, &["@", "--to", address]);
    let listing = list(search, address.strip_prefix("unix:")?)?;
    let tabs = listing.iter().flat_map(|window| window.tabs.iter().map(move |tab| (window, tab)));
    let mut panes = tabs.flat_map(|(window, tab)| tab.windows.iter().map(move |pane| (window, tab, pane)));
    let (window, tab, pane) = panes.find(|(.., pane)| lineage.includes(pane.pid))?;

    let front_tab = window.tabs.iter().find(|tab| tab.is_active || tab.is_focused);
    // kitty asks for the focus itself, but a window manager may only mark it as urgent.
    let outer = windows::raise(search, lineage, |it| match window.platform_window_id {
        Some(id) => it.x11_id == Some(id),
        None => front_tab.is_some_and(|tab| tab.title == it.title),
    });
    let select = Step::Run(kitty.with(&["focus-window", "--match", &format!("id:{}", pane.id)]));
    Some(Seat {
        place: format!("kitty pane {}", pane.id),
        steps: [select].into_iter().chain(outer.steps).collect(),
        caveat: None,
        title: Some(pane.title.clone()),
        focused: window.is_focused && tab.is_focused && pane.is_focused,
    })
}

/// `kitty @ ls`, without the start of a program that can take longer than an alert waits.
fn list(search: &Search, socket: &str) -> Option<Vec<OsWindow>> {
    let question = format!(r#"{START}{{"cmd":"ls","version":[0,14,2],"payload":{{}}}}{END}"#);
    let answer = search.facts.ask_socket(socket, &question, END)?;
    let answer: Answer = serde_json::from_str(answer.trim_start_matches(START)).ok()?;
    serde_json::from_str(&answer.data).ok()
}
