//! Banners as Windows toasts.

use anyhow::{Result, ensure};
use tokio::sync::mpsc;
use windows::Data::Xml::Dom::XmlDocument;
use windows::Foundation::TypedEventHandler;
use windows::UI::Notifications::{
    NotificationSetting, ToastActivatedEventArgs, ToastNotification, ToastNotificationManager, ToastNotifier,
};
use windows::core::{IInspectable, Interface, Ref};

use super::{Choice, Content};
use crate::inbox::text::escape_markup;
use crate::system::APP_ID;

pub(super) struct Banner {
    notifier: ToastNotifier,
    toast: ToastNotification,
    choices: mpsc::UnboundedReceiver<Choice>,
}

impl Banner {
    pub async fn show(content: Content) -> Result<Banner> {
        let document = XmlDocument::new()?;
        document.LoadXml(&markup(&content).into())?;
        let toast = ToastNotification::CreateToastNotification(&document)?;
        let (chosen, choices) = mpsc::unbounded_channel();
        // A toast's cross only moves it to the notification centre, so it is not a choice.
        toast.Activated(&TypedEventHandler::new(move |_, event: Ref<IInspectable>| {
            let button = event.ok()?.cast::<ToastActivatedEventArgs>()?.Arguments()?;
            let _ = chosen.send(button.to_string_lossy().parse().unwrap_or(Choice::Open));
            Ok(())
        }))?;
        let notifier = notifier()?;
        notifier.Show(&toast)?;
        Ok(Banner { notifier, toast, choices })
    }

    pub async fn choice(&mut self) -> Option<Choice> {
        self.choices.recv().await
    }

    pub async fn withdraw(self) {
        // It fails only for a toast that has already gone.
        let _ = self.notifier.Hide(&self.toast);
    }
}

pub fn check() -> Result<String> {
    notifier().map(|_| "allowed".into())
}

/// Registers our name first. A program with no package has no other way to sign its toasts.
fn notifier() -> Result<ToastNotifier> {
    let key = windows_registry::CURRENT_USER.create(format!(r"Software\Classes\AppUserModelId\{APP_ID}"))?;
    key.set_string("DisplayName", "yourturn")?;
    let notifier = ToastNotificationManager::CreateToastNotifierWithId(&APP_ID.into())?;
    // Before the first toast there is no setting to read.
    let setting = notifier.Setting().unwrap_or(NotificationSetting::Enabled);
    ensure!(setting == NotificationSetting::Enabled, "yourturn is turned off in Settings > Notifications");
    Ok(notifier)
}

fn markup(content: &Content) -> String {
    let lines = [content.headline.as_str()].into_iter().chain(content.body.lines());
    let text: String = lines.map(|line| format!("<text>{}</text>", escape_markup(line))).collect();
    let button = |(id, label)| format!(r#"<action content="{label}" arguments="{id}"/>"#);
    let buttons: String = content.buttons().map(button).collect();
    // A reminder stays on screen until it is answered.
    let scenario = if content.kind.is_some() { r#" scenario="reminder""# } else { "" };
    let visual = format!(r#"<visual><binding template="ToastGeneric">{text}</binding></visual>"#);
    format!(r#"<toast{scenario}>{visual}<actions>{buttons}</actions><audio silent="true"/></toast>"#)
}
