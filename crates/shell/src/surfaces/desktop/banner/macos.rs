//! Banners through the User Notifications framework, which serves only an app in a bundle.

use std::pin::Pin;

use anyhow::{Context, Result, bail, ensure};
use mac_usernotifications::{self as center, Action, AuthorizationStatus, Notification, NotificationHandle};

use super::content::{Choice, Content};
use super::life::Response;

const NEEDS_BUNDLE: &str = "macOS shows banners only for yourturn.app";
const NOT_ALLOWED: &str = "banners are not allowed; turn on yourturn in System Settings > Notifications";

#[derive(Default)]
pub struct Service;

pub struct Banner {
    id: String,
    /// Kept here, so that the wait goes on where it was left.
    response: Pin<Box<dyn Future<Output = Option<Choice>>>>,
}

impl Service {
    /// Shows `content` in the place of `banner`, or as a new one.
    pub async fn show(&mut self, content: &Content, banner: &mut Option<Banner>) -> Result<()> {
        center::check_bundle().context(NEEDS_BUNDLE)?;
        // The system asks the user the first time only.
        ensure!(center::request_auth().await?, NOT_ALLOWED);
        let mut notification = Notification::new().title(&content.headline).message(&content.body);
        for (id, label) in content.buttons() {
            notification = notification.action(Action::button(id, label));
        }
        if content.sounds {
            notification = notification.default_sound();
        }
        if let Some(old) = banner.take() {
            self.withdraw(old).await;
        }
        let handle = notification.send().await?;
        *banner =
            Some(Banner { id: handle.notification_id().to_owned(), response: Box::pin(choice(handle)) });
        Ok(())
    }

    pub async fn withdraw(&mut self, banner: Banner) {
        center::close_delivered(&banner.id).await;
    }
}

impl Banner {
    pub async fn response(&mut self) -> Response {
        (&mut self.response).await.map_or(Response::Expired, |choice| Response::Chose(choice, None))
    }
}

async fn choice(handle: NotificationHandle) -> Option<Choice> {
    match handle.response().await.ok()? {
        response if response.is_default_action() => Some(Choice::Open),
        response if response.is_dismiss_action() => Some(Choice::Dismiss),
        response => response.action_identifier.parse().ok(),
    }
}

pub async fn check() -> Result<String> {
    center::check_bundle().context(NEEDS_BUNDLE)?;
    match center::get_notification_settings().await?.authorization_status {
        AuthorizationStatus::Denied => bail!(NOT_ALLOWED),
        AuthorizationStatus::NotDetermined => Ok("macOS will ask before the first banner".into()),
        _ => Ok("allowed".into()),
    }
}
