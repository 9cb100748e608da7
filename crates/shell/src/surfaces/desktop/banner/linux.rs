//! Banners through the desktop's notification daemon.

use aggregator::State;
use anyhow::{Context, Result};
use notify_rust::{CloseReason, Hint, Notification, NotificationHandle, NotificationResponse, Timeout};
use tokio::task::spawn_blocking;

use super::{Choice, Content};
use crate::inbox::text::escape_markup;

pub(super) struct Banner(NotificationHandle);

impl Banner {
    pub async fn show(content: Content) -> Result<Banner> {
        let capabilities = spawn_blocking(notify_rust::get_capabilities).await??;
        let reads_markup = capabilities.iter().any(|capability| capability == "body-markup");
        let body = if reads_markup { escape_markup(&content.body) } else { content.body.clone() };
        let icon = match content.kind {
            Some(State::NeedsInput) => "dialog-question",
            Some(State::Failed) => "dialog-error",
            Some(State::Stalled) => "dialog-warning",
            _ => "dialog-information",
        };
        let mut notification = Notification::new();
        notification.appname("yourturn").summary(&content.headline).body(&body).icon(icon);
        notification.hint(Hint::DesktopEntry("yourturn".into())).hint(Hint::SuppressSound(true));
        if content.kind.is_some() {
            notification.timeout(Timeout::Never).action("default", "");
        }
        for (id, label) in content.buttons() {
            notification.action(id, label);
        }
        Ok(Banner(notification.show_async().await?))
    }

    pub async fn choice(&mut self) -> Option<Choice> {
        let mut choice = None;
        let read = |response: &NotificationResponse| {
            choice = match response {
                NotificationResponse::Default => Some(Choice::Open),
                NotificationResponse::Action(id) => id.parse().ok(),
                NotificationResponse::Closed(CloseReason::Dismissed) => Some(Choice::Dismiss),
                NotificationResponse::Closed(_) | NotificationResponse::Reply(_) => None,
            }
        };
        self.0.wait_for_action_async(read).await;
        choice
    }

    pub async fn withdraw(self) {
        self.0.close_async().await;
    }
}

pub fn check() -> Result<String> {
    let server = notify_rust::get_server_information().context("no notification daemon answers")?;
    Ok(format!("{} {}", server.name, server.version))
}
