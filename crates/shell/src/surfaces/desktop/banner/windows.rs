//! Banners as Windows toasts.

use anyhow::{Result, ensure};
use tokio::sync::mpsc;
use windows::Data::Xml::Dom::XmlDocument;
use windows::Foundation::TypedEventHandler;
use windows::UI::Notifications::{
    NotificationSetting, ToastActivatedEventArgs, ToastNotification, ToastNotificationManager, ToastNotifier,
};
use windows::core::{IInspectable, Interface, Ref};

use super::content::{Choice, Content};
use super::life::Response;
use super::toast::markup;
use crate::system::APP_ID;

#[derive(Default)]
pub struct Service;

pub struct Banner {
    notifier: ToastNotifier,
    toast: ToastNotification,
    choices: mpsc::UnboundedReceiver<Choice>,
}

impl Service {
    /// Shows `content` in the place of `banner`, or as a new one.
    pub async fn show(&mut self, content: &Content, banner: &mut Option<Banner>) -> Result<()> {
        let document = XmlDocument::new()?;
        document.LoadXml(&markup(content).into())?;
        let toast = ToastNotification::CreateToastNotification(&document)?;
        let (chosen, choices) = mpsc::unbounded_channel();
        // A toast's cross only moves it to the notification centre, so it is not a choice.
        toast.Activated(&TypedEventHandler::new(move |_, event: Ref<IInspectable>| {
            let button = event.ok()?.cast::<ToastActivatedEventArgs>()?.Arguments()?;
            let _ = chosen.send(button.to_string_lossy().parse().unwrap_or(Choice::Open));
            Ok(())
        }))?;
        let notifier = notifier()?;
        if let Some(old) = banner.take() {
            self.withdraw(old).await;
        }
        notifier.Show(&toast)?;
        *banner = Some(Banner { notifier, toast, choices });
        Ok(())
    }

    pub async fn withdraw(&mut self, banner: Banner) {
        // It fails only for a toast that has already gone.
        let _ = banner.notifier.Hide(&banner.toast);
    }
}

impl Banner {
    pub async fn response(&mut self) -> Response {
        self.choices.recv().await.map_or(Response::Expired, |choice| Response::Chose(choice, None))
    }
}

pub async fn check() -> Result<String> {
    notifier().map(|_| "allowed".into())
}

/// Registers our name first. A program with no package has no other way to sign its toasts.
fn notifier() -> Result<ToastNotifier> {
    let key = windows_registry::CURRENT_USER.create(format!(r"Software\Classes\AppUserModelId\{APP_ID}"))?;
    key.set_string("DisplayName", "yourturn")?;
    let notifier = ToastNotificationManager::CreateToastNotifierWithId(&APP_ID.into())?;
    // Before the first toast there is no setting to read.
    let setting = notifier.Setting().unwrap_or(NotificationSetting::Enabled);
    ensure!(
        setting == NotificationSetting::Enabled,
        "toasts are off; turn on yourturn in Settings > System > Notifications"
    );
    Ok(notifier)
}
