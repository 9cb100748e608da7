//! Carries out what the user asked for.

use std::ffi::OsStr;

use aggregator::{Key, Thread};
use anyhow::{Context, Result};
use tokio::task::spawn_blocking;
use tracing::warn;

use super::action::{Action, Switch};
use super::event::{Event, Events};
use crate::inbox::text::plain;
use crate::pipeline::{Monitor, View};
use crate::storage::autostart;
use crate::storage::settings;

/// Tells the user if it could not be done.
pub async fn perform(action: Action, monitor: Monitor, events: Events) {
    if let Err(error) = attempt(action, &monitor, &events).await {
        // The reason can name a project, so it goes to the screen only.
        warn!(target: "desktop", "an action failed");
        events.send(Event::Notice(plain(&format!("{error:#}"))));
    }
}

async fn attempt(action: Action, monitor: &Monitor, events: &Events) -> Result<()> {
    let snapshot = monitor.snapshot();
    let folders = monitor.folders();
    match action {
        Action::Open(thread, key) => open_thread(&thread, key, monitor).await?,
        Action::OpenMostUrgent => {
            let session = snapshot.most_urgent().context("No session needs you.")?;
            open_thread(&session.thread(), session.key.clone(), monitor).await?;
        }
        Action::Dismiss(key) => monitor.acknowledge(vec![key]).await?,
        Action::Snooze(key) => monitor.snooze(key),
        Action::AcknowledgeAll => {
            let alerts = monitor.view().borrow().alerts.clone();
            let waiting = snapshot.waiting().filter_map(|session| session.key.clone());
            // An alert about a stall is not a waiting handoff.
            monitor
                .acknowledge(waiting.chain(alerts.iter().map(|alert| alert.key.clone())).collect())
                .await?;
        }
        Action::Pause(duration) => monitor.pause(duration).await?,
        Action::Resume => monitor.resume().await?,
        Action::Set(Switch::Details, on) => settings::set_switch(folders, "alerts", "details", on)?,
        Action::Set(Switch::Sound, on) => settings::set_switch(folders, "desktop", "sound", on)?,
        Action::Set(Switch::StartAtLogin, on) => {
            autostart::set(on)?;
            events.send(Event::StartsAtLogin(on));
        }
        Action::EditSettings => open_file(settings::ensure_file(folders)?)?,
        Action::ShowLogs => open_file(folders.logs())?,
        // These two are the loop's own business.
        Action::ShowList | Action::Quit => events.send(Event::Asked(action)),
    }
    Ok(())
}

async fn open_thread(thread: &Thread, key: Option<Key>, monitor: &Monitor) -> Result<()> {
    let View { snapshot, settings, .. } = monitor.view().borrow().clone();
    // With details off an alert does not name its host, so the key is the surer name.
    let by_key = snapshot.sessions.iter().find(|session| key.is_some() && session.key == key);
    let session = by_key.or(snapshot.find(thread)).context("That session is no longer listed.")?.clone();
    let folders = monitor.folders().clone();
    let origin = crate::open::Origin::Click { activation_token: None };
    let jump = move || crate::open::follow(crate::open::plan(&session, &settings, &folders, origin));
    let outcome = spawn_blocking(jump).await?;
    anyhow::ensure!(outcome.is_reached(), outcome);
    monitor.acknowledge(Vec::from_iter(key)).await
}

fn open_file(path: impl AsRef<OsStr>) -> Result<()> {
    open::that_detached(&path).with_context(|| format!("Cannot open {}", path.as_ref().display()))
}
