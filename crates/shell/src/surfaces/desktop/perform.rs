//! Carries out what the user asked for.

use std::path::Path;

use aggregator::{Key, Thread};
use anyhow::{Context, Result};
use notifier::Response;
use tokio::task::spawn_blocking;
use tracing::warn;

use super::messages::{Action, Event, Events, Switch};
use crate::inbox::Inbox;
use crate::inbox::text::plain;
use crate::open::{Origin, follow, plan, user_is_at};
use crate::pipeline::{Monitor, View};
use crate::storage::folders::Folders;
use crate::storage::{autostart, settings};

pub struct Errand {
    pub monitor: Monitor,
    pub events: Events,
    /// The desktop's leave to bring a window to the front, if the click came with one.
    pub activation_token: Option<String>,
}

impl Errand {
    /// Tells the user if it could not be done.
    pub async fn run(self, action: Action) {
        if let Err(error) = self.attempt(action).await {
            // The reason can name a project, so it goes to the screen only.
            warn!(target: "desktop", "an action failed");
            self.events.send(Event::Notice(plain(&format!("{error:#}"))));
        }
    }

    async fn attempt(&self, action: Action) -> Result<()> {
        let monitor = &self.monitor;
        let View { snapshot, alerts, .. } = monitor.view().borrow().clone();
        match action {
            Action::Open(thread, key) => self.open(&thread, key).await?,
            Action::OpenSummary(key) => {
                self.events.send(Event::Asked(Action::ShowList));
                monitor.acknowledge(vec![key]).await?;
            }
            Action::OpenMostUrgent => self.open_next().await?,
            Action::Dismiss(keys) => monitor.acknowledge(keys).await?,
            Action::Snooze(keys) => {
                for key in keys {
                    monitor.respond(Response::Snooze(key, None)).await?;
                }
            }
            Action::DismissAll => {
                let waiting = snapshot.waiting().filter_map(|session| session.key.clone());
                // An alert about a stall is not a waiting handoff, and nor is a reminder.
                monitor
                    .acknowledge(waiting.chain(alerts.iter().map(|alert| alert.key.clone())).collect())
                    .await?;
            }
            Action::Pause(length) => monitor.respond(Response::Pause { length, screen_only: false }).await?,
            Action::Resume => monitor.respond(Response::Resume).await?,
            Action::Set(Switch::Details, on) => {
                self.with_files(move |folders| settings::set_switch(folders, "alerts", "details", on))
                    .await?;
            }
            Action::Set(Switch::Sound, on) => {
                self.with_files(move |folders| settings::set_switch(folders, "desktop", "sound", on)).await?;
            }
            Action::Set(Switch::StartAtLogin, on) => {
                self.with_files(move |_| autostart::set(on)).await?;
                self.events.send(Event::StartsAtLogin(on));
            }
            Action::EditSettings => {
                self.with_files(|folders| open_file(&settings::ensure_file(folders)?)).await?
            }
            Action::ShowLogs => self.with_files(|folders| open_file(&folders.logs())).await?,
            // These two are the loop's own business.
            Action::ShowList | Action::Quit => self.events.send(Event::Asked(action)),
        }
        Ok(())
    }

    /// As a bare `yourturn open` does, it passes over a session that there is no way to.
    async fn open_next(&self) -> Result<()> {
        let View { snapshot, settings, .. } = self.monitor.view().borrow().clone();
        let next = self.with_files(move |folders| {
            let sessions = Inbox::new(snapshot).to_visit(user_is_at);
            let click = || Origin::Click { activation_token: None };
            let within_reach =
                sessions.iter().find(|session| plan(session, &settings, folders, click()).goes_somewhere());
            within_reach.or(sessions.first()).cloned().context("No session needs you.")
        });
        let session = next.await?;
        self.open(&session.thread(), session.key.clone()).await
    }

    /// Only a jump that arrives marks the handoff as seen.
    async fn open(&self, thread: &Thread, key: Option<Key>) -> Result<()> {
        let View { snapshot, settings, .. } = self.monitor.view().borrow().clone();
        // With details off an alert does not name its host, so the key is the surer name.
        let by_key = snapshot.sessions.iter().find(|session| key.is_some() && session.key == key);
        let session = by_key.or(snapshot.find(thread)).context("That session is no longer listed.")?.clone();
        let origin = Origin::Click { activation_token: self.activation_token.clone() };
        let outcome =
            self.with_files(move |folders| Ok(follow(plan(&session, &settings, folders, origin)))).await?;
        if let Some(notice) = outcome.notice() {
            self.events.send(Event::Notice(notice.to_owned()));
        }
        self.monitor.acknowledge(Vec::from_iter(key.filter(|_| outcome.is_reached()))).await
    }

    /// Runs `work`, which may block, off the monitor's thread.
    async fn with_files<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Folders) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let folders = self.monitor.folders().clone();
        spawn_blocking(move || work(&folders)).await?
    }
}

fn open_file(path: &Path) -> Result<()> {
    // No app claims `.toml` on a new Mac.
    let opened = match cfg!(target_os = "macos") && path.is_file() {
        true => std::process::Command::new("/usr/bin/open").arg("-t").arg(path).status().map(drop),
        false => open::that_detached(path),
    };
    opened.with_context(|| format!("Cannot open {}", path.display()))
}
