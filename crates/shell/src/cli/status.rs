use anyhow::Result;
use jiff::Timestamp;

use super::arguments::Style;
use super::output::{self, emit, say};
use crate::app::control::{Client, Request};
use crate::inbox::Inbox;
use crate::storage::settings::Settings;
use crate::system::login::Login;

pub(super) async fn run(mut client: Client, style: Style, all: bool) -> Result<()> {
    if style.json {
        return Ok(emit(client.ask_for_text(Request::Status { all }).await?)?);
    }
    let inbox = Inbox::new(client.snapshot(all).await?);
    if let Some(bar) = style.format {
        return Ok(emit(bar.render(&inbox, Timestamp::now()))?);
    }
    say(output::table(&inbox))?;
    if inbox.rows.is_empty() {
        let settings = Settings::load(&client.folders);
        for &provider in inbox.snapshot.providers.keys() {
            for root in settings.roots(provider, &client.folders) {
                let missing = if root.is_dir() { "" } else { ", which does not exist" };
                say(format_args!("Looked for {} in {}{missing}.", provider.label(), root.display()))?;
            }
        }
    }
    Ok(())
}

/// Starting the program while it runs brings it to this desktop, or else opens the session list. It is also
/// printed here.
pub(super) async fn second_start(mut client: Client) -> Result<()> {
    #[cfg(all(windows, feature = "desktop"))]
    crate::surfaces::desktop::lend_foreground();
    client.ask::<()>(Request::SecondStart(Login::here())).await?;
    say("yourturn is already running.")?;
    run(client, Style { json: false, format: None }, false).await
}
