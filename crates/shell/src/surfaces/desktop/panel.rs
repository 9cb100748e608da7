//! The alarm panel as a surface. Its process lives while there is an alert to show or one is about to come.

use std::mem;
use std::time::Duration;

use aggregator::Key;
use anyhow::anyhow;
use notifier::Alert;
use tokio::time::Instant;
use tracing::{info, warn};

use super::child::{Child, Heard};
use super::messages::{Appearance, Event, PopUp, until};
use super::window::placement::Spot;
use super::window::protocol::{FromWindow, Kind, ToWindow};

/// How long the panel may take to show an alert before a banner is used instead.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Panel {
    child: Option<Child>,
    /// The visible alert first.
    queue: Vec<Key>,
    /// Set from when the panel is given another alert until it has drawn that.
    due: Option<Instant>,
    /// Set while the process is kept for an alert that is not confirmed yet.
    ready_until: Option<Instant>,
    pub is_under_pointer: bool,
    /// Why it did not appear the last time, if it did not.
    pub failure: Option<String>,
}

impl Panel {
    /// Starts the process while a handoff is being confirmed, so that its start costs the user no time.
    pub fn get_ready(&mut self, confirmation: Duration, theme: Appearance) {
        self.ready_until = Instant::now().checked_add(confirmation.saturating_add(Duration::from_secs(1)));
        let empty = ToWindow::Alert { alert: None, others: 0, spot: Spot::default(), theme };
        self.child.get_or_insert_with(|| Child::start(Kind::Panel, empty));
    }

    /// Shows the first of `queue`, and that `others` wait beside it.
    pub fn show(&mut self, queue: &[Alert], others: usize, spot: Spot, theme: Appearance) {
        let alert = queue.first();
        if alert.map(|alert| &alert.key) != self.queue.first() {
            self.due = alert.map(|_| self.due.unwrap_or_else(|| Instant::now() + PATIENCE));
        }
        self.queue = queue.iter().map(|alert| alert.key.clone()).collect();
        self.is_under_pointer &= alert.is_some();
        let state = ToWindow::Alert { alert: alert.cloned().map(Box::new), others, spot, theme };
        match &self.child {
            _ if alert.is_none() && self.ready_until.is_none() => self.child = None,
            Some(child) => child.show(state),
            None if alert.is_none() => {}
            None => self.child = Some(Child::start(Kind::Panel, state)),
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
                Heard::Message(FromWindow::Shown) if self.due.take().is_some() => {
                    info!(target: "desktop", alerts = self.queue.len(), "the panel is on screen");
                    self.failure = None;
                    return Event::Shown(PopUp::Panel, self.queue.clone());
                }
                Heard::Message(FromWindow::InUse(in_use)) => {
                    self.is_under_pointer = in_use;
                    return Event::Changed;
                }
                Heard::Message(FromWindow::Asked(action)) => return Event::Asked(action),
                Heard::Message(FromWindow::Shown | FromWindow::Leaves(_)) => {}
                Heard::Ended(_) if self.queue.is_empty() => {}
                Heard::Ended(end) => break end.err().unwrap_or_else(|| anyhow!("it was closed")),
            }
        };
        warn!(target: "desktop", "cannot show the panel: {error:#}");
        let failure = Some(format!("it could not show the last alert: {error:#}"));
        Event::Failed(PopUp::Panel, mem::replace(self, Panel { failure, ..Panel::default() }).queue)
    }
}
