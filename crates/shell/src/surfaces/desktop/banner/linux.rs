//! Banners through the desktop's notification daemon.
//!
//! notify-rust gives each banner a connection of its own, and only that connection may replace or close it.

use std::collections::BTreeMap;
use std::future::pending;
use std::time::Duration;

use aggregator::State;
use anyhow::{Context, Result};
use futures_lite::StreamExt;
use notify_rust::{
    CloseReason, Hint, Notification, NotificationHandle, NotificationResponse, Timeout, Urgency,
};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use zbus::MessageStream;

use super::content::{Choice, Content};
use super::life::Response;
use crate::inbox::text::escape_markup;
use crate::surfaces::desktop::system::bus::{Bus, GNOME_SHELL, LIMIT, NOTIFICATIONS};
use crate::system::login::Login;

/// What the standing banners share.
#[derive(Default)]
pub struct Service {
    bus: Option<Bus>,
    shown: u64,
    /// GNOME ties all of an app's banners to the connection that sent the first. When that one closes, it
    /// reports each of the others as dismissed by the user. So the oldest connections outlive their banners.
    spent: BTreeMap<u64, NotificationHandle>,
}

pub struct Banner {
    /// It is away while it is being replaced.
    handle: Option<NotificationHandle>,
    /// Counts from the first that its [`Service`] showed.
    number: u64,
    bus: Bus,
    daemon: Daemon,
    tokens: Option<MessageStream>,
}

/// One run of the notification daemon, within which alone a banner's id means something. On GNOME a relay
/// has the daemon's name, and the Shell behind it counts the ids.
#[derive(PartialEq)]
struct Daemon([Option<String>; 2]);

const DAEMON_NAMES: [&str; 2] = [NOTIFICATIONS.name, GNOME_SHELL];
const MOST_SPENT: usize = 8;
/// A token is sent just before its click, but reaches us on another connection.
const TOKEN_LAG: Duration = Duration::from_millis(50);

impl Service {
    /// Shows `content` in the place of `banner`, or as a new one.
    pub async fn show(&mut self, content: &Content, banner: &mut Option<Banner>) -> Result<()> {
        let bus = match self.bus.take() {
            Some(bus) => bus,
            None => Bus::connect().await?,
        };
        // This starts a daemon that waits to be started, and tells one that is frozen.
        let capabilities: Vec<String> = bus.call(NOTIFICATIONS, "GetCapabilities", &()).await?;
        let notification = notification(content, capabilities.iter().any(|it| it == "body-markup"));
        let daemon = Daemon::on(&bus).await?;
        self.bus = Some(bus.clone());

        if let Some(banner) = banner.as_mut().filter(|banner| banner.daemon == daemon)
            && let Some(mut handle) = banner.handle.take()
        {
            *handle = notification;
            let (updated, handle) = spawn_blocking(move || (handle.update(), handle)).await?;
            banner.handle = Some(handle);
            return Ok(updated?);
        }
        let tokens = activation_tokens().await;
        let handle = Some(notification.show_async().await?);
        self.shown += 1;
        *banner = Some(Banner { handle, number: self.shown, bus, daemon, tokens });
        Ok(())
    }

    pub async fn withdraw(&mut self, banner: Banner) {
        let Some(handle) = banner.handle else { return };
        // Under another daemon, the same id is somebody else's notification.
        if Daemon::on(&banner.bus).await.is_ok_and(|daemon| daemon == banner.daemon) {
            let _ = timeout(LIMIT, handle.close_async()).await;
        }
        self.spent.insert(banner.number, handle);
        if self.spent.len() > MOST_SPENT {
            self.spent.pop_last();
        }
    }
}

impl Banner {
    pub async fn response(&mut self) -> Response {
        let Some(handle) = &self.handle else { return pending().await };
        let mut heard = None;
        let read = |response: &NotificationResponse| {
            heard = Some(match response {
                NotificationResponse::Default => Some(Choice::Open),
                NotificationResponse::Action(id) => id.parse().ok(),
                NotificationResponse::Closed(CloseReason::Dismissed) => Some(Choice::Dismiss),
                NotificationResponse::Closed(_) | NotificationResponse::Reply(_) => None,
            });
        };
        tokio::select! {
            biased;
            Ok(()) = self.daemon.ended(&self.bus) => {}
            () = handle.wait_for_action_async(read) => {}
        }
        // What a new daemon says of this id is not about our banner.
        let is_ours =
            heard.is_some() && !Daemon::on(&self.bus).await.is_ok_and(|daemon| daemon != self.daemon);
        match heard.filter(|_| is_ours) {
            Some(Some(Choice::Open)) => Response::Chose(Choice::Open, self.token().await),
            Some(Some(choice)) => Response::Chose(choice, None),
            Some(None) => Response::Expired,
            None => Response::Lost,
        }
    }

    async fn token(&mut self) -> Option<String> {
        let id = self.handle.as_ref()?.id();
        let ours = self.tokens.as_mut()?.find_map(|message| {
            let (banner, token): (u32, String) = message.ok()?.body().deserialize().ok()?;
            (banner == id).then_some(token)
        });
        timeout(TOKEN_LAG, ours).await.ok()?
    }
}

impl Daemon {
    async fn on(bus: &Bus) -> Result<Daemon> {
        let [daemon, shell] = DAEMON_NAMES;
        Ok(Daemon([bus.owner(daemon).await?, bus.owner(shell).await?]))
    }

    async fn ended(&self, bus: &Bus) -> Result<()> {
        let mut changes = bus.owner_changes(&DAEMON_NAMES).await?;
        while Daemon::on(bus).await? == *self && changes.next().await {}
        Ok(())
    }
}

/// On Wayland a window comes to the front only for a token, which notify-rust receives and discards.
async fn activation_tokens() -> Option<MessageStream> {
    Login::here().get("WAYLAND_DISPLAY")?;
    let rule = format!("type='signal',interface='{}',member='ActivationToken'", NOTIFICATIONS.name);
    Bus::connect().await.ok()?.copies(&[rule]).await.ok()
}

fn notification(content: &Content, reads_markup: bool) -> Notification {
    let body = if reads_markup { escape_markup(&content.body) } else { content.body.clone() };
    let (icon, urgency) = match content.kind {
        Some(State::NeedsInput) => ("dialog-question", Urgency::Critical),
        Some(State::Failed) => ("dialog-error", Urgency::Normal),
        Some(State::Stalled) => ("dialog-warning", Urgency::Normal),
        _ => ("dialog-information", Urgency::Normal),
    };
    let mut notification = Notification::new();
    notification.appname("yourturn").summary(&content.headline).body(&body).icon(icon).urgency(urgency);
    notification.hint(Hint::DesktopEntry("yourturn".into())).hint(Hint::SuppressSound(true));
    notification.timeout(Timeout::Never).action("default", "");
    for (id, label) in content.buttons() {
        notification.action(id, label);
    }
    notification
}

pub async fn check() -> Result<String> {
    let server = async { Bus::connect().await?.call(NOTIFICATIONS, "GetServerInformation", &()).await };
    let (name, _vendor, version, _protocol): (String, String, String, String) =
        server.await.context("no notification daemon answers")?;
    Ok(format!("{name} {version}"))
}
