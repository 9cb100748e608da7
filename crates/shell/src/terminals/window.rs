//! From a terminal's process to the one window that shows a pane.

use adapters::title_names;

use super::machine::{Call, Facts, Lineage, Os, Step, Window};
use super::windows::{self, Listing};
use super::{Search, Seat, only};

pub const PICK_THE_TAB: &str = "If it has several tabs, pick the session's.";

/// Terminals in which a window is one pane.
const WITHOUT_TABS: &[&str] = &["alacritty", "foot", "rxvt", "st", "urxvt", "urxvtd", "xterm"];

/// The window of a terminal that cannot be asked about its panes.
pub fn whole(search: &Search, lineage: &Lineage) -> Seat {
    let seat = of(search, lineage);
    if is_one_pane(lineage) || seat.steps.is_empty() {
        return seat;
    }
    Seat { caveat: Some(PICK_THE_TAB.to_owned()), focused: false, ..seat }
}

/// The window that is certainly the pane's, or else the one with the session's title.
pub fn of(search: &Search, lineage: &Lineage) -> Seat {
    let windows = windows::owned(search.facts, lineage);
    let certain = certain(&windows, lineage).map(|window| window.id);
    let seat = choose(search, lineage, windows, |window| match certain {
        Some(id) => window.id == id,
        None => search.session.title.as_deref().is_some_and(|name| title_names(&window.title, name)),
    });
    Seat { focused: seat.focused && certain.is_some(), ..seat }
}

/// Where a window is one pane, they have the same title.
pub fn title(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    let windows = is_one_pane(lineage).then(|| windows::owned(facts, lineage))?;
    Some(certain(&windows, lineage)?.title.clone())
}

/// The terminal's only window, or else the only one that `is_it`.
pub fn raise(search: &Search, lineage: &Lineage, is_it: impl Fn(&Window) -> bool) -> Seat {
    choose(search, lineage, windows::owned(search.facts, lineage), is_it)
}

/// The call that brings the terminal's app forward on macOS, which lists no windows without consent.
pub fn mac_app(search: &Search, lineage: &Lineage) -> Option<Call> {
    // Programs within the pane can be bundles too.
    let outermost = lineage.terminal().or(lineage.inside[1..].last());
    let (app, _) = outermost.filter(|_| search.facts.os() == Os::Mac)?.program.split_once(".app/")?;
    Some(Call::new("open", &["-a", &format!("{app}.app")]))
}

pub fn is_one_pane(lineage: &Lineage) -> bool {
    lineage.terminal().is_some_and(|terminal| WITHOUT_TABS.contains(&&*terminal.name))
}

/// The window that `WINDOWID` names, or the only one.
fn certain<'a>(windows: &'a Listing, lineage: &Lineage) -> Option<&'a Window> {
    let named = lineage.variable("WINDOWID").and_then(|id| id.parse().ok());
    let all = || windows.iter().map(|(window, _)| window);
    all().find(|window| named.is_some() && window.x11_id == named).or_else(|| only(all()))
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
    if windows.is_empty()
        && let Some(step) = windows::by_kwin(lineage, search.session.title.clone())
    {
        return Seat { steps: vec![step], ..seat };
    }
    let count = windows.len();
    match only(windows.into_iter().filter(|(window, _)| count == 1 || is_it(window))) {
        Some((window, step)) => Seat { steps: vec![step], focused: window.focused, ..seat },
        None if count == 0 => seat.out_of_reach("It has no window that can be raised."),
        None => seat.out_of_reach(format!("Any of its {count} windows could be the one.")),
    }
}
