//! Hyprland, through `hyprctl`.

use adapters::Pid;
use serde::Deserialize;

use super::Listing;
use crate::terminals::machine::{Call, Facts, Lineage, Step, Window};

const INSTANCE: &str = "HYPRLAND_INSTANCE_SIGNATURE";

#[derive(Deserialize)]
struct Client {
    address: String,
    /// -1 for a window that is closing.
    pid: i64,
    title: String,
}

pub(super) fn windows(facts: &dyn Facts, lineage: &Lineage) -> Option<Listing> {
    let instance = lineage.variable(INSTANCE)?;
    let hyprctl = |arguments: &[&str]| Call::new("hyprctl", arguments).passing(INSTANCE, Some(instance));
    let clients: Vec<Client> = facts.ask_json(&hyprctl(&["-j", "clients"]))?;
    let active: Option<Client> = facts.ask_json(&hyprctl(&["-j", "activewindow"]));
    // Under a Lua configuration dispatchers are Lua too.
    let speaks_lua = facts.ask(&hyprctl(&["status"])).is_some_and(|it| it.contains("configProvider: lua"));
    let entry = |client: Client| {
        let id = u64::from_str_radix(client.address.strip_prefix("0x")?, 16).ok()?;
        let focus = match speaks_lua {
            true => hyprctl(&["dispatch", &format!("hl.dsp.focus({{ window = \"address:{id:#x}\" }})")]),
            false => hyprctl(&["dispatch", "focuswindow", &format!("address:{id:#x}")]),
        };
        let focused = active.as_ref().is_some_and(|active| active.address == client.address);
        let owner = Pid(client.pid.try_into().ok()?);
        Some((Window { id, x11_id: None, owner, title: client.title, focused }, Step::Run(focus)))
    };
    Some(clients.into_iter().filter_map(entry).collect())
}
