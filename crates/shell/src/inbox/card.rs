//! One alert, as every pop-up words it.

use aggregator::{Key, State, Thread};
use jiff::Timestamp;
use notifier::{Alert, Occasion};

use super::text::plain;
use super::words;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Card {
    /// What dismissing or snoozing it takes. A summary has a key of its own.
    pub key: Key,
    pub kind: State,
    pub since: Timestamp,
    /// "Claude needs permission". With details off it names no agent, and the next three are None.
    pub headline: String,
    /// "shop-api/auth". A summary lists those of its sessions.
    pub label: Option<String>,
    pub title: Option<String>,
    /// What the agent asks or said. It may arrive after the card first shows.
    pub excerpt: Option<String>,
    /// Where opening it goes. None for a summary, which opens the list.
    pub thread: Option<Thread>,
    pub is_reminder: bool,
}

impl Card {
    pub fn new(alert: &Alert) -> Card {
        let card = Card {
            key: alert.key.clone(),
            kind: alert.kind,
            since: alert.since,
            headline: headline(alert),
            label: alert.label.as_deref().map(plain),
            title: alert.title.as_deref().map(plain),
            excerpt: alert.excerpt.as_ref().map(|excerpt| excerpt.as_str().to_owned()),
            thread: Some(alert.thread()),
            is_reminder: alert.occasion == Occasion::Reminder,
        };
        let Occasion::Return(alerts) = &alert.occasion else { return card };
        let labels: Vec<_> = alerts.iter().filter_map(|alert| alert.label.as_deref().map(plain)).collect();
        Card {
            headline: "While you were away".to_owned(),
            label: Some(labels.join(", ")).filter(|labels| !labels.is_empty()),
            title: None,
            excerpt: Some(tally(alerts)),
            thread: None,
            ..card
        }
    }

    /// The most telling line under the headline: the excerpt, and else the title.
    pub fn text(&self) -> Option<&str> {
        self.excerpt.as_deref().or(self.title.as_deref())
    }

    /// Whether a pop-up that shows `earlier` is only to be updated, with no sound and no new banner.
    pub fn continues(&self, earlier: &Card) -> bool {
        self.key == earlier.key && self.is_reminder == earlier.is_reminder
    }
}

fn headline(alert: &Alert) -> String {
    let has_details = alert.reason.is_some() || alert.title.is_some() || alert.label.is_some();
    let (who, what) = match alert.kind {
        kind if has_details => (alert.provider.label(), words::state(kind, alert.reason)),
        State::YourTurn => ("A background coding session", "finished a turn"),
        _ => ("A background coding session", "needs input"),
    };
    let still = if alert.occasion == Occasion::Reminder { " still" } else { "" };
    format!("{who}{still} {what}")
}

/// "2 blocked · 9 finished".
fn tally(alerts: &[Alert]) -> String {
    let count = |same: &[Alert]| format!("{} {}", same.len(), words::status(same[0].kind, None));
    alerts.chunk_by(|one, next| one.kind == next.kind).map(count).collect::<Vec<_>>().join(" · ")
}
