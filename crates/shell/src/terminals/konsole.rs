//! Konsole: its variables name the tab and the window on the session bus.

use super::host::Host;
use super::machine::{Lineage, Step, dbus};
use super::{Search, Seat, window};

pub(super) const HOST: Host = Host { is: |name| name == "konsole", find, ..Host::MUTE };

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let (service, frame) =
        (lineage.variable("KONSOLE_DBUS_SERVICE")?, lineage.variable("KONSOLE_DBUS_WINDOW")?);
    let tab: u32 = lineage.variable("KONSOLE_DBUS_SESSION")?.strip_prefix("/Sessions/")?.parse().ok()?;
    let call =
        |method| dbus::call(lineage.bus(), service, frame, &format!("org.kde.konsole.Window.{method}"));
    let current = search.facts.ask(&call("currentSession"))?;
    let seat = Seat {
        place: format!("Konsole tab {tab}"),
        steps: vec![Step::Run(call("setCurrentSession").with(&[format!("int32:{tab}")]))],
        focused: dbus::value(&current) == Some(tab),
        ..Seat::default()
    };
    Some(seat.within(Seat { place: String::new(), ..window::of(search, lineage) }))
}
