//! Linux and the BSDs: questions to whichever services are on the session bus.

use anyhow::{Result, bail};
use serde::Serialize;
use zbus::{DynamicType, OwnedVariant};

use super::bus::{self, Bus, GNOME_SHELL, NOTIFICATIONS, Service, TRAY};
pub use super::sockets::vitals;
use super::{BannerService, Glance, Sound, program};
use crate::surfaces::desktop::messages::{Appearance, Event, Events};
use crate::system::login::Login;

const PORTAL: Service = Service::new("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop");
const SWAYNC: Service = Service::new("org.erikreider.swaync.cc", "/org/erikreider/swaync/cc");
const XFCONF: Service = Service::new("org.xfce.Xfconf", "/org/xfce/Xfconf");

pub async fn glance() -> Glance {
    let has_display = vitals(&Login::here()).await.display_answers;
    let services = match Services::running().await {
        Ok(services) => services,
        Err(error) if bus::is_absent(&error) => Services::default(),
        Err(_) => return Glance { has_desktop: has_display.then_some(true), ..Glance::default() },
    };
    let (do_not_disturb, appearance) = tokio::join!(services.do_not_disturb(), services.appearance());
    Glance {
        has_desktop: Some(has_display || services.has(NOTIFICATIONS.name)),
        has_bus: services.bus.is_some(),
        has_tray: Some(services.has(TRAY)),
        do_not_disturb,
        appearance,
        banners: Some(if services.has(GNOME_SHELL) { BannerService::Gnome } else { BannerService::Ordinary }),
    }
}

/// Reports each change of the services that show alerts. It ends when the bus does.
pub async fn watch_services(events: Events) {
    let Ok(bus) = Bus::connect().await else { return };
    let Ok(mut changes) = bus.owner_changes(&[NOTIFICATIONS.name, GNOME_SHELL, TRAY]).await else { return };
    // One may have come before the watch began.
    events.send(Event::ServicesChanged);
    while changes.next().await {
        events.send(Event::ServicesChanged);
    }
    events.send(Event::ServicesChanged);
}

/// Desktops differ in which player they have, so each is tried.
pub(super) async fn play(sound: Sound) -> Result<()> {
    let name = match sound {
        Sound::Finished => "complete",
        Sound::Question => "message-new-instant",
        Sound::Trouble => "dialog-warning",
    };
    let file = format!("/usr/share/sounds/freedesktop/stereo/{name}.oga");
    let players: [(_, &[&str]); 3] =
        [("canberra-gtk-play", &["--id", name]), ("pw-play", &[&file]), ("paplay", &[&file])];
    for (player, arguments) in players {
        if program::run(player, arguments).await.is_ok() {
            return Ok(());
        }
    }
    bail!("none of canberra-gtk-play, pw-play and paplay could play {file}")
}

/// The services that are running. Only they are asked, since a question must not start one.
#[derive(Default)]
struct Services {
    bus: Option<Bus>,
    names: Vec<String>,
}

impl Services {
    async fn running() -> Result<Services> {
        let bus = Bus::connect().await?;
        Ok(Services { names: bus.names().await?, bus: Some(bus) })
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|running| running == name)
    }

    /// There is no standard for it: these are KDE's, dunst's, Xfce's, swaync's and GNOME's.
    async fn do_not_disturb(&self) -> Option<bool> {
        const PROPERTY: &str = "org.freedesktop.DBus.Properties.Get";
        let answers = tokio::join!(
            self.is_on(NOTIFICATIONS, PROPERTY, (NOTIFICATIONS.name, "Inhibited")),
            self.is_on(NOTIFICATIONS, PROPERTY, ("org.dunstproject.cmd0", "paused")),
            self.is_on(XFCONF, "GetProperty", ("xfce4-notifyd", "/do-not-disturb")),
            async { Some(self.ask(SWAYNC, "GetDnd", ()).await.ok()? == Some(true)) },
            self.gnome_hides_banners(),
        );
        let answers = <[_; 5]>::from(answers);
        let is_on = answers.contains(&Some(true));
        (is_on || !answers.contains(&None)).then_some(is_on)
    }

    async fn gnome_hides_banners(&self) -> Option<bool> {
        if !self.has(GNOME_SHELL) {
            return Some(false);
        }
        let setting = ["get", "org.gnome.desktop.notifications", "show-banners"];
        Some(program::run("gsettings", &setting).await.ok()?.starts_with(b"false"))
    }

    async fn appearance(&self) -> Option<Appearance> {
        let setting = ("org.freedesktop.appearance", "color-scheme");
        let scheme: Option<OwnedVariant> =
            self.ask(PORTAL, "org.freedesktop.portal.Settings.Read", setting).await.ok()?;
        Some(match scheme.and_then(|scheme| scheme.downcast_ref::<u32>().ok()) {
            Some(1) => Appearance::Dark,
            Some(_) => Appearance::Light,
            None => Appearance::System,
        })
    }

    async fn is_on(&self, service: Service, method: &str, arguments: (&str, &str)) -> Option<bool> {
        let value: Option<OwnedVariant> = self.ask(service, method, arguments).await.ok()?;
        Some(value.is_some_and(|value| value.downcast_ref() == Ok(true)))
    }

    /// None if the service is not running, or has no such thing. An error if it does not say.
    async fn ask<T: serde::de::DeserializeOwned + zbus::Type>(
        &self,
        service: Service,
        method: &str,
        arguments: impl Serialize + DynamicType,
    ) -> Result<Option<T>> {
        match &self.bus {
            Some(bus) if self.has(service.name) => bus.ask(service, method, &arguments).await,
            _ => Ok(None),
        }
    }
}
