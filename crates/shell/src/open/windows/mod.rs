//! From a terminal's process to its window.

mod hyprland;
mod sway;

use super::facts::{Os, Process, Window};
use super::only;
use super::plan::{Call, Step};
use super::terminals::{Lineage, Search, Seat, title_names};

pub const PICK_THE_TAB: &str = "If it has several tabs, pick the session's.";

/// Terminals in which a window is one pane.
const WITHOUT_TABS: &[&str] = &["alacritty", "foot", "rxvt", "st", "urxvt", "urxvtd", "xterm"];

/// The windows of one window system, each with the step that raises it.
type Listing = Vec<(Window, Step)>;

/// The window of a terminal that cannot be asked about its panes.
pub fn whole(search: &Search, lineage: &Lineage) -> Seat {
    let named = lineage.variable("WINDOWID").and_then(|id| id.parse().ok());
    let windows = owned(search, lineage);
    let is_named = |window: &Window| named.is_some() && window.x11_id == named;
    let by_id = windows.iter().any(|(window, _)| is_named(window));
    let is_certain = by_id || windows.len() == 1;
    let is_it =
        |window: &Window| if by_id { is_named(window) } else { title_names(&window.title, search.session) };
    let seat = choose(search, lineage, windows, is_it);

    let is_one_pane = lineage.terminal().is_some_and(|terminal| WITHOUT_TABS.contains(&&*terminal.name));
    if is_one_pane || seat.steps.is_empty() {
        return Seat { focused: seat.focused && is_certain, ..seat };
    }
    Seat { caveat: Some(PICK_THE_TAB.to_owned()), title: None, focused: false, ..seat }
}

/// The terminal's only window, or else the only one that `is_it`.
pub fn raise(search: &Search, lineage: &Lineage, is_it: impl Fn(&Window) -> bool) -> Seat {
    choose(search, lineage, owned(search, lineage), is_it)
}

/// The call that brings the terminal's app forward on macOS, which lists no windows without consent.
pub fn mac_app(search: &Search, lineage: &Lineage) -> Option<Call> {
    // Programs within the pane can be bundles too.
    let outermost = lineage.terminal().or(lineage.inside[1..].last());
    let (app, _) = outermost.filter(|_| search.facts.os() == Os::Mac)?.program.split_once(".app/")?;
    Some(Call::new("open", &["-a", &format!("{app}.app")]))
}

fn choose(search: &Search, lineage: &Lineage, windows: Listing, is_it: impl Fn(&Window) -> bool) -> Seat {
    let place = match lineage.terminal() {
        Some(terminal) => format!("{} (process {})", terminal.name, terminal.pid),
        None => format!("process {}", lineage.process().pid),
    };
    let seat = Seat { place, ..Seat::default() };
    if let Some(open) = mac_app(search, lineage) {
        return Seat { steps: vec![Step::Run(open)], ..seat };
    }
    let count = windows.len();
    match only(windows.into_iter().filter(|(window, _)| count == 1 || is_it(window))) {
        Some((window, step)) => {
            Seat { steps: vec![step], title: Some(window.title), focused: window.focused, ..seat }
        }
        None if count == 0 => {
            Seat { caveat: Some("It has no window that can be raised.".to_owned()), ..seat }
        }
        None => Seat { caveat: Some(format!("Any of its {count} windows could be the one.")), ..seat },
    }
}

/// The windows of the nearest process that could own the pane and has any.
fn owned(search: &Search, lineage: &Lineage) -> Listing {
    let listings =
        [sway::windows, hyprland::windows, native].into_iter().filter_map(|list| list(search, lineage));
    let mut found = listings.filter_map(|mut listing| {
        let owner = owners(lineage).find(|it| listing.iter().any(|(window, _)| window.owner == it.pid))?;
        listing.retain(|(window, _)| window.owner == owner.pid);
        Some(listing)
    });
    found.next().unwrap_or_default()
}

/// Up to the terminal and the rest of its own program. Whatever started that has windows too, but the
/// wrong ones.
fn owners(lineage: &Lineage) -> impl Iterator<Item = &Process> {
    let name = lineage.terminal().map(|terminal| &terminal.name);
    let terminal = lineage.outside.iter().take_while(move |process| Some(&process.name) == name);
    lineage.inside.iter().take_while(|process| process.name != "explorer").chain(terminal)
}

fn native(search: &Search, lineage: &Lineage) -> Option<Listing> {
    let display = match search.facts.os() {
        // Any other display is on the network.
        Os::Linux => Some(lineage.variable("DISPLAY").filter(|display| display.starts_with(':'))?),
        Os::Windows => None,
        Os::Mac => return None,
    };
    // Xwayland may not hear that a Wayland window has taken the focus.
    let knows_focus = lineage.variable("WAYLAND_DISPLAY").is_none();
    let entry = |window: Window| {
        let step = Step::Raise { display: display.map(str::to_owned), window: window.id };
        (Window { focused: window.focused && knows_focus, ..window }, step)
    };
    Some(search.facts.native_windows(display).into_iter().map(entry).collect())
}
