//! The windows of a terminal's process. Each compositor that lists them is one file.

mod hyprland;
mod sway;

use crate::terminals::machine::{Call, Facts, Lineage, Os, Process, Step, Window};

/// The windows of one window system, each with the step that raises it.
pub type Listing = Vec<(Window, Step)>;

/// The windows of the nearest process that could own the pane and has any.
pub fn owned(facts: &dyn Facts, lineage: &Lineage) -> Listing {
    if let Some(listing) = by_console(facts, lineage) {
        return listing;
    }
    let listings =
        [sway::windows, hyprland::windows, native].into_iter().filter_map(|list| list(facts, lineage));
    let mut found = listings.filter_map(|mut listing| {
        let owner = owners(lineage).find(|it| listing.iter().any(|(window, _)| window.owner == it.pid))?;
        listing.retain(|(window, _)| window.owner == owner.pid);
        Some(listing)
    });
    found.next().unwrap_or_default()
}

/// KWin on Wayland lists no windows, so there the step itself has to find the one.
pub fn by_kwin(lineage: &Lineage, title: Option<String>) -> Option<Step> {
    lineage
        .variable("WAYLAND_DISPLAY")
        .and(lineage.variable("XDG_CURRENT_DESKTOP").filter(|it| it.contains("KDE")))?;
    let owners = owners(lineage).map(|process| process.pid).collect();
    Some(Step::RaiseWithKWin { bus: lineage.bus().map(str::to_owned), owners, title })
}

/// As the default terminal, Windows Terminal is no ancestor of what runs in it. It does own the console's
/// window, which only a process that joins that console is shown.
fn by_console(facts: &dyn Facts, lineage: &Lineage) -> Option<Listing> {
    let ourselves = facts.own_program().filter(|_| facts.os() == Os::Windows)?;
    let question = Call::new(&ourselves, &["console-window", &lineage.process().pid.to_string()]);
    let id: u64 = facts.ask(&question)?.trim().parse().ok()?;
    Some(vec![native(facts, lineage)?.into_iter().find(|(window, _)| window.id == id)?])
}

/// Up to the terminal and the rest of its own program. Whatever started that has windows too, but the
/// wrong ones.
fn owners(lineage: &Lineage) -> impl Iterator<Item = &Process> {
    let name = lineage.terminal().map(|terminal| &terminal.name);
    let terminal = lineage.outside.iter().take_while(move |process| Some(&process.name) == name);
    lineage.inside.iter().take_while(|process| process.name != "explorer").chain(terminal)
}

fn native(facts: &dyn Facts, lineage: &Lineage) -> Option<Listing> {
    let display = match facts.os() {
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
    Some(facts.native_windows(display).into_iter().map(entry).collect())
}
