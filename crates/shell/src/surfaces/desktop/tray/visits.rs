//! What the panel tells the icon on Linux, and tray-icon keeps to itself: that the menu opens, and the token
//! that comes with a click. This asks the bus for a copy of those calls to our own icon, and of nothing else.

use anyhow::{Context, Result};
use futures_lite::StreamExt;

use crate::surfaces::desktop::messages::{Event, Events, Gesture};
use crate::surfaces::desktop::system::bus::Bus;

const TOKEN: &str = "ProvideXdgActivationToken";

/// Goes on for as long as the bus lives. It fails in a sandbox, where the bus gives no copies.
pub async fn watch(events: Events) -> Result<()> {
    let bus = Bus::connect().await?;
    let ours = format!("org.kde.StatusNotifierItem-{}-", std::process::id());
    let icons = bus.names().await?.into_iter();
    let newest = icons.filter_map(|name| name.strip_prefix(&ours)?.parse::<u32>().ok()).max();
    let icon = format!("{ours}{}", newest.context("the icon has no name on the bus")?);
    let owner = bus.owner(&icon).await?.context("the icon has gone")?;

    let rule = |member| format!("type='method_call',destination='{owner}',member='{member}'");
    let mut calls = bus.copies(&["AboutToShow", "AboutToShowGroup", TOKEN].map(rule)).await?;
    while let Some(Ok(call)) = calls.next().await {
        match call.header().member().map(|member| member.as_str()) {
            Some(TOKEN) => events.send(Event::Token(call.body().deserialize()?)),
            Some("AboutToShow" | "AboutToShowGroup") => events.send(Event::Tray(Gesture::MenuOpened)),
            _ => {}
        }
    }
    Ok(())
}
