//! The alarm panel as a surface. Its process lives while there is an alert to show or one is about to come.

use std::mem;
use std::time::Duration;

use anyhow::anyhow;
use notifier::Alert;
use tokio::time::Instant;
use tracing::{info, warn};

use super::child::{Child, Heard};
use super::event::{Event, until};
use super::route::PopUp;
use super::window::protocol::{Appearance, FromWindow, Kind, ToWindow};

/// How long the panel may take to appear before the banner is used instead.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Panel {
    child: Option<Child>,
    alerts: Vec<Alert>,
    /// Set from when the panel is asked to appear until it has.
    due: Option<Instant>,
    /// Set while the process is kept for an alert that is not confirmed yet.
    ready_until: Option<Instant>,
}

impl Panel {
    /// Starts the process while a handoff is being confirmed, so that its start costs the user no time.
    pub fn get_ready(&mut self, confirmation: Duration, theme: Appearance) {
        self.ready_until = Instant::now().checked_add(confirmation.saturating_add(Duration::from_secs(1)));
        self.child
            .get_or_insert_with(|| Child::start(Kind::Panel, ToWindow::Alerts { alerts: Vec::new(), theme }));
    }

    pub fn show(&mut self, alerts: Vec<Alert>, theme: Appearance) {
        if alerts.is_empty() {
            self.due = None;
        } else if self.alerts.is_empty() {
            self.due = Some(Instant::now() + PATIENCE);
        }
        self.alerts.clone_from(&alerts);
        match &self.child {
            _ if alerts.is_empty() && self.ready_until.is_none() => self.child = None,
            Some(child) => child.show(ToWindow::Alerts { alerts, theme }),
            None if alerts.is_empty() => {}
            None => self.child = Some(Child::start(Kind::Panel, ToWindow::Alerts { alerts, theme })),
        }
    }

    pub async fn next(&mut self) -> Event {
        let error = loop {
            let heard = tokio::select! {
                heard = Child::listen(&mut self.child) => heard,
                () = until(self.due) => break anyhow!("it did not appear in time"),
                () = until(self.ready_until) => {
                    self.ready_until = None;
                    return Event::Changed;
                }
            };
            match heard {
                Heard::Message(FromWindow::Shown) => {
                    info!(target: "desktop", alerts = self.alerts.len(), "the panel is on screen");
                    self.due = None;
                }
                Heard::Message(FromWindow::Asked(action)) => return Event::Asked(action),
                Heard::Ended(_) if self.alerts.is_empty() => {}
                Heard::Ended(end) => break end.err().unwrap_or_else(|| anyhow!("it was closed")),
            }
        };
        warn!(target: "desktop", "cannot show the panel: {error:#}");
        let alerts = mem::take(self).alerts;
        Event::Failed(PopUp::Panel, alerts.into_iter().map(|alert| alert.key).collect())
    }
}
