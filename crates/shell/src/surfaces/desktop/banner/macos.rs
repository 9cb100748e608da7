//! Banners through the User Notifications framework, which serves only an app in a bundle.

use anyhow::{Context, Result, bail, ensure};
use mac_usernotifications::{self as center, Action, AuthorizationStatus, Notification, NotificationHandle};

use super::{Choice, Content};

const NEEDS_BUNDLE: &str = "macOS shows banners only for yourturn.app";
const NOT_ALLOWED: &str = "yourturn is not allowed in System Settings > Notifications";

pub(super) struct Banner {
    id: String,
    /// Waiting for the user's choice uses it up.
    handle: Option<NotificationHandle>,
}

impl Banner {
    pub async fn show(content: Content) -> Result<Banner> {
        center::check_bundle().context(NEEDS_BUNDLE)?;
        // The system asks the user the first time only.
        ensure!(center::request_auth().await?, NOT_ALLOWED);
        let mut notification = Notification::new().title(&content.headline).message(&content.body);
        for (id, label) in content.buttons() {
            notification = notification.action(Action::button(id, label));
        }
        let handle = notification.send().await?;
        Ok(Banner { id: handle.notification_id().to_owned(), handle: Some(handle) })
    }

    pub async fn choice(&mut self) -> Option<Choice> {
        match self.handle.take()?.response().await.ok()? {
            response if response.is_default_action() => Some(Choice::Open),
            response if response.is_dismiss_action() => Some(Choice::Dismiss),
            response => response.action_identifier.parse().ok(),
        }
    }

    pub async fn withdraw(self) {
        center::close_delivered(&self.id).await;
    }
}

pub fn check() -> Result<String> {
    center::check_bundle().context(NEEDS_BUNDLE)?;
    match center::block_on(center::get_notification_settings())?.authorization_status {
        AuthorizationStatus::Denied => bail!(NOT_ALLOWED),
        AuthorizationStatus::NotDetermined => Ok("macOS will ask before the first banner".into()),
        _ => Ok("allowed".into()),
    }
}
