use std::env;
use std::sync::Arc;

use aggregator::{Session, Snapshot};
use anyhow::{Result, bail};
use jiff::Timestamp;

use super::{format, output};
use crate::app::control::Client;
use crate::inbox::text::plain;
use crate::inbox::{Inbox, find};

/// A snapshot in which to look for `name`. A session is not unknown before each other machine was tried.
pub(super) async fn snapshot(client: &mut Client, name: Option<&str>, all: bool) -> Result<Snapshot> {
    let snapshot = client.snapshot(all).await?;
    if name.is_none_or(|name| session(&snapshot, name).is_ok()) {
        return Ok(snapshot);
    }
    client.await_remotes().await?;
    client.snapshot(all).await
}

/// The one session that the user means by `name`.
pub(super) fn session(snapshot: &Snapshot, name: &str) -> Result<Arc<Session>> {
    let inbox = Inbox::new(snapshot.clone());
    let rows = find(&inbox, name, &env::current_dir().unwrap_or_default());
    let name = plain(name);
    match rows[..] {
        [only] => Ok(only.session.clone()),
        [] if name == "." => bail!("no session is in this folder; `yourturn status` lists them"),
        [] => bail!("no session is called `{name}`; `yourturn status` lists them"),
        _ => {
            let choices = format::choices(&rows, &inbox, Timestamp::now(), output::width());
            bail!("`{name}` could be any of these. Add a word, or give the id.\n{choices}")
        }
    }
}
