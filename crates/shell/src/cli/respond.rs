//! The commands that answer an alert.

use std::time::Duration;

use aggregator::Key;
use anyhow::{Context, Result, ensure};

use super::output::say;
use super::select;
use crate::app::control::{Client, Request};
use crate::inbox::words;
use crate::open;
use crate::storage::settings::Settings;

pub(super) async fn open(mut client: Client, name: Option<&str>, dry_run: bool) -> Result<()> {
    let snapshot = client.snapshot(name.is_some()).await?;
    let session = match name {
        Some(name) => select::session(&snapshot, name)?,
        None => snapshot.most_urgent().context("no session needs you")?.clone(),
    };
    let plan = open::plan(&session, &Settings::load(&client.folders), &client.folders, open::Origin::Command);
    if dry_run {
        return Ok(say(plan)?);
    }
    let seen = || Request::Acknowledge(Vec::from_iter(session.key.clone()));
    if plan.takes_over() {
        // Now, since following returns only when the user leaves. A failure must not stop the jump.
        client.ask::<()>(seen()).await.ok();
    }
    let outcome = open::follow(plan);
    ensure!(outcome.is_reached(), outcome);
    say(outcome)?;
    client.ask(seen()).await
}

/// Without a name, every session.
pub(super) async fn acknowledge(mut client: Client, name: Option<&str>) -> Result<()> {
    let snapshot = client.snapshot(false).await?;
    let mut sessions = match name {
        Some(name) => vec![select::session(&snapshot, name)?],
        None => snapshot.sessions,
    };
    sessions.retain(|session| session.key.is_some() && !session.acknowledged);
    if sessions.is_empty() {
        return Ok(say("Nothing to acknowledge.")?);
    }
    let keys: Vec<Key> = sessions.iter().filter_map(|session| session.key.clone()).collect();
    client.ask::<()>(Request::Acknowledge(keys)).await?;
    Ok(sessions.iter().try_for_each(|session| say(format_args!("Acknowledged: {}", words::line(session))))?)
}

pub(super) async fn pause(mut client: Client, duration: Option<Duration>) -> Result<()> {
    client.ask::<()>(Request::Pause(duration)).await?;
    Ok(match duration {
        Some(duration) => {
            say(format_args!("Alerts are paused for {}.", humantime::format_duration(duration)))
        }
        None => say("Alerts are paused until `yourturn resume`."),
    }?)
}

pub(super) async fn resume(mut client: Client) -> Result<()> {
    client.ask::<()>(Request::Resume).await?;
    Ok(say("Alerts are on.")?)
}
