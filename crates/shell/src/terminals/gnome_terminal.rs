//! GNOME Terminal: a tab is selected as if it had been picked in GNOME Shell's search.
//!
//! It then asks for the focus, which GNOME on Wayland may answer with no more than "is ready".

use super::host::Host;
use super::machine::{Lineage, Step, dbus};
use super::{Search, Seat, window};

/// Linux cuts the name `gnome-terminal-server` short.
pub(super) const HOST: Host =
    Host { is: |name| name.starts_with("gnome-terminal-"), find, hides_focus: true, ..Host::MUTE };

const PROVIDER: &str = "/org/gnome/Terminal/SearchProvider";

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let service = lineage.variable("GNOME_TERMINAL_SERVICE")?;
    let tab = lineage.variable("GNOME_TERMINAL_SCREEN")?.rsplit('/').next()?.replace('_', "-");
    let call = |method| {
        dbus::call(lineage.bus(), service, PROVIDER, &format!("org.gnome.Shell.SearchProvider2.{method}"))
    };
    // It answers only with `shell-integration-enabled`, which Debian turns off.
    search.facts.ask(&call("GetResultMetas").with(&[format!("array:string:{tab}")]))?;
    let select = call("ActivateResult").with(&[&format!("string:{tab}"), "array:string:", "uint32:0"]);
    let seat = Seat { place: "its tab".to_owned(), steps: vec![Step::Run(select)], ..Seat::default() };
    Some(seat.within(Seat { place: "GNOME Terminal".to_owned(), ..window::of(search, lineage) }))
}
