//! The commands that answer an alert.

use std::sync::Arc;
use std::time::Duration;

use aggregator::{Key, Session, Snapshot};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use notifier::{Alert, Occasion, Response};

use super::output::say;
use super::select;
use crate::app::control::{Client, Request};
use crate::inbox::words;

pub(super) async fn acknowledge(mut client: Client, name: Option<&str>, all: bool) -> Result<()> {
    let before = select::snapshot(&mut client, name, false).await?;
    let alerts: Vec<Alert> = client.ask(Request::Alerts).await?;
    let keys = match name {
        Some(name) => Vec::from_iter(select::session(&before, name)?.key.clone()),
        None if all => before.sessions.iter().filter_map(|session| session.key.clone()).collect(),
        None => Vec::from_iter(visible(&alerts, &before)),
    };
    let dismissed = alerts.iter().find(|alert| keys.contains(&alert.key));
    let seen = changed_by(Response::Acknowledge(keys), &mut client, &before).await?;
    match dismissed.map(|alert| &alert.occasion) {
        Some(Occasion::Return(_)) => Ok(say("Dismissed the summary. Its sessions are still unseen.")?),
        Some(Occasion::Reminder) if seen.is_empty() => Ok(say("Dismissed the reminder.")?),
        _ => list("Acknowledged", &seen, "Nothing to acknowledge."),
    }
}

/// Without a name, it undoes the last acknowledgement.
pub(super) async fn undo(mut client: Client, name: Option<&str>) -> Result<()> {
    let before = select::snapshot(&mut client, name, false).await?;
    let keys = name.map(|name| handoff(&before, name)).transpose()?;
    let unseen = changed_by(Response::Undo(Vec::from_iter(keys)), &mut client, &before).await?;
    list("Unseen again", &unseen, "Nothing to undo.")
}

pub(super) async fn snooze(mut client: Client, name: Option<&str>, length: Option<Duration>) -> Result<()> {
    let before = select::snapshot(&mut client, name, false).await?;
    let key = match name {
        Some(name) => handoff(&before, name)?,
        None => visible(&client.ask::<Vec<Alert>>(Request::Alerts).await?, &before)
            .context("nothing to snooze")?,
    };
    let snoozed = changed_by(Response::Snooze(key, length), &mut client, &before).await?;
    let until = snoozed.first().and_then(|session| session.snoozed_until);
    let until = until.map(|until| words::clock(until, Timestamp::now())).unwrap_or_default();
    list(&format!("Snoozed until {until}"), &snoozed, "Nothing was snoozed.")
}

pub(super) async fn mute(mut client: Client, name: &str, is_muted: bool) -> Result<()> {
    let session = select::session(&select::snapshot(&mut client, Some(name), false).await?, name)?;
    let (response, done) = match is_muted {
        true => (Response::Mute(session.thread()), "Muted"),
        false => (Response::Unmute(session.thread()), "Unmuted"),
    };
    client.respond(response).await?;
    Ok(say(format_args!("{done}: {}", words::line(&session)))?)
}

pub(super) async fn pause(mut client: Client, length: Option<Duration>, screen_only: bool) -> Result<()> {
    ensure!(length != Some(Duration::ZERO), "a pause needs a length above zero");
    client.respond(Response::Pause { length, screen_only }).await?;
    let pause = words::pause(&client.snapshot(false).await?, Timestamp::now());
    Ok(say(pause.unwrap_or_else(|| "The pause is over already.".to_owned()))?)
}

pub(super) async fn resume(mut client: Client) -> Result<()> {
    client.respond(Response::Resume).await?;
    Ok(say("Alerts are on.")?)
}

/// The alert in front. Where none is on screen, as with no monitor, the handoff that leads the inbox.
fn visible(alerts: &[Alert], snapshot: &Snapshot) -> Option<Key> {
    let lead = || snapshot.sessions.iter().find(|session| session.needs_user())?.key.clone();
    alerts.first().map(|alert| alert.key.clone()).or_else(lead)
}

fn handoff(snapshot: &Snapshot, name: &str) -> Result<Key> {
    let session = select::session(snapshot, name)?;
    let state = words::status(session.state, None);
    session
        .key
        .clone()
        .with_context(|| format!("{} is {state}, and waits for nothing", words::label(&session)))
}

/// The sessions that the response has marked, so that the user is told only what happened.
async fn changed_by(response: Response, client: &mut Client, before: &Snapshot) -> Result<Vec<Arc<Session>>> {
    client.respond(response).await?;
    let marks = |session: &Session| (session.acknowledged, session.snoozed_until);
    let mut sessions = client.snapshot(false).await?.sessions;
    sessions.retain(|now| {
        before.find(&now.thread()).is_some_and(|then| then.key == now.key && marks(then) != marks(now))
    });
    Ok(sessions)
}

fn list(done: &str, sessions: &[Arc<Session>], otherwise: &str) -> Result<()> {
    if sessions.is_empty() {
        say(otherwise)?;
    }
    Ok(sessions.iter().try_for_each(|session| say(format_args!("{done}: {}", words::line(session))))?)
}
