//! The system's own notifications as a surface: one banner for each alert, withdrawn with it.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(all(unix, not(target_os = "macos")), path = "linux.rs")]
mod os;

use std::pin::pin;
use std::time::Duration;

use aggregator::State;
use anyhow::Result;
use notifier::Alert;
use strum::{EnumString, IntoStaticStr};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::{info, warn};

pub use self::os::check;
use super::action::Action;
use super::event::{Event, Events};
use super::route::PopUp;
use crate::inbox::text::plain;
use crate::inbox::words;

/// How long the system may take to accept a banner before the panel is used instead.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Banners {
    /// Dropping a sender withdraws its banner. One that has left the screen stays here, so it comes once.
    standing: Vec<(Alert, oneshot::Sender<()>)>,
    tasks: JoinSet<()>,
    events: Events,
}

/// Plain text, for each system to escape in its own way.
struct Content {
    headline: String,
    body: String,
    /// An alert's kind. A notice has none, and no buttons.
    kind: Option<State>,
}

/// Converts to and from the id of its button.
#[derive(Clone, Copy, EnumString, IntoStaticStr)]
enum Choice {
    Open,
    Snooze,
    Dismiss,
}

impl Banners {
    pub fn new(events: Events) -> Banners {
        Banners { standing: Vec::new(), tasks: JoinSet::new(), events }
    }

    pub fn show(&mut self, alerts: Vec<Alert>) {
        while self.tasks.try_join_next().is_some() {}
        self.standing.retain(|(shown, _)| alerts.iter().any(|alert| stands_for(shown, alert)));
        for alert in alerts {
            if self.standing.iter().all(|(shown, _)| shown.key != alert.key) {
                let (keep, retracted) = oneshot::channel();
                self.tasks.spawn_local(attend(alert.clone(), retracted, self.events.clone()));
                self.standing.push((alert, keep));
            }
        }
    }

    /// Withdraws every banner, without waiting long for a system that does not answer.
    pub async fn close(mut self) {
        self.standing.clear();
        let _ = timeout(PATIENCE, async { while self.tasks.join_next().await.is_some() {} }).await;
    }
}

/// A banner that is not an alert, and that goes by itself.
pub async fn notice(body: String) -> Result<()> {
    timeout(PATIENCE, os::Banner::show(Content { headline: "yourturn".into(), body, kind: None })).await??;
    Ok(())
}

/// A new title is not worth a second pop-up, but details that the user has turned off must go.
fn stands_for(shown: &Alert, alert: &Alert) -> bool {
    shown.key == alert.key && (Content::of(shown).body.is_empty() || !Content::of(alert).body.is_empty())
}

/// One banner's whole life.
async fn attend(alert: Alert, mut retracted: oneshot::Receiver<()>, events: Events) {
    let fail = |error: anyhow::Error| {
        warn!(target: "desktop", "cannot show a banner: {error:#}");
        events.send(Event::Failed(PopUp::Banner, vec![alert.key.clone()]));
    };
    let mut showing = pin!(os::Banner::show(Content::of(&alert)));
    let mut banner = match timeout(PATIENCE, &mut showing).await {
        Ok(Ok(banner)) => banner,
        Ok(Err(error)) => return fail(error),
        Err(late) => {
            fail(late.into());
            // It may yet appear, and must not be left behind then.
            let Ok(banner) = showing.await else { return };
            banner
        }
    };
    info!(target: "desktop", key = %alert.key, "a banner is on screen");
    tokio::select! {
        _ = &mut retracted => {}
        // With no choice it has expired, and waits in the system's history until it is retracted.
        Some(choice) = banner.choice() => events.send(Event::Asked(choice.action(&alert))),
    }
    banner.withdraw().await;
}

impl Content {
    fn of(alert: &Alert) -> Content {
        let title = alert.title.as_deref().map(plain).unwrap_or_default();
        let place = words::place(alert.project.as_deref(), alert.host.as_ref());
        let body = format!("{title}\n{place}").trim().to_owned();
        Content { headline: words::headline(alert), body, kind: Some(alert.kind) }
    }

    /// Each button's id and label.
    fn buttons(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        [(Choice::Open, "Open thread"), (Choice::Snooze, "Snooze"), (Choice::Dismiss, "Dismiss")]
            .into_iter()
            .filter(|_| self.kind.is_some())
            .map(|(choice, label)| (choice.into(), label))
    }
}

impl Choice {
    fn action(self, alert: &Alert) -> Action {
        match self {
            Choice::Open => Action::open_alert(alert),
            Choice::Snooze => Action::Snooze(alert.key.clone()),
            Choice::Dismiss => Action::Dismiss(alert.key.clone()),
        }
    }
}
