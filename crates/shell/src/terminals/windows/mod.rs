//! The windows of a terminal's process. Each window system is one file.

mod hyprland;
mod sway;

use crate::terminals::machine::{Facts, Lineage, Os, Process, Step, Window};

/// The windows of one window system, each with the step that raises it.
pub type Listing = Vec<(Window, Step)>;

/// The windows of the nearest process that could own the pane and has any.
pub fn owned(facts: &dyn Facts, lineage: &Lineage) -> Listing {
    let listings =
        [sway::windows, hyprland::windows, native].into_iter().filter_map(|list| list(facts, lineage));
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
