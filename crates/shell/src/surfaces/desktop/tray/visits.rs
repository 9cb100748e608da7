//! When the menu opens on Linux. The panel tells the icon, but tray-icon keeps that to itself, so this asks
//! the bus for a copy of the calls to our own menu, and of nothing else.

use anyhow::Result;
use zbus::blocking::{Connection, MessageIterator};

use super::Gesture;

const BUS: Option<&str> = Some("org.freedesktop.DBus");
const BUS_PATH: &str = "/org/freedesktop/DBus";

/// Blocks for as long as the bus lives. It fails in a sandbox, where the bus gives no copies.
pub fn watch(hear: impl Fn(Gesture)) -> Result<()> {
    let bus = Connection::session()?;
    let icon = format!("org.kde.StatusNotifierItem-{}-1", std::process::id());
    let owner: String = bus.call_method(BUS, BUS_PATH, BUS, "GetNameOwner", &icon)?.body().deserialize()?;
    let rule = |member| format!("destination='{owner}',interface='com.canonical.dbusmenu',member='{member}'");
    let rules = ["AboutToShow", "AboutToShowGroup"].map(rule);
    let monitoring = Some("org.freedesktop.DBus.Monitoring");
    bus.call_method(BUS, BUS_PATH, monitoring, "BecomeMonitor", &(&rules[..], 0u32))?;
    for message in MessageIterator::from(bus) {
        if message?.message_type() == zbus::message::Type::MethodCall {
            hear(Gesture::MenuOpened);
        }
    }
    Ok(())
}
