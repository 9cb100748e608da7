//! Linux and the BSDs: questions to whichever services are on the session bus.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Serialize;
use zbus::blocking::{Connection, connection};
use zbus::zvariant::{DynamicType, OwnedValue, Type};

use super::Surroundings;
use crate::surfaces::desktop::sound::{Sound, run_player};
use crate::surfaces::desktop::window::protocol::Appearance;

const NOTIFICATIONS: (&str, &str) = ("org.freedesktop.Notifications", "/org/freedesktop/Notifications");
const PORTAL: (&str, &str) = ("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop");
const SWAYNC: (&str, &str) = ("org.erikreider.swaync.cc", "/org/erikreider/swaync/cc");
const XFCONF: (&str, &str) = ("org.xfce.Xfconf", "/org/xfce/Xfconf");

/// Blocks. The connection lasts for these questions only, so that an idle resident holds none for them.
pub fn surroundings() -> Surroundings {
    let Ok(bus) = Bus::connect() else { return Surroundings { lacks_tray: true, ..Surroundings::default() } };
    Surroundings {
        lacks_tray: !bus.has("org.kde.StatusNotifierWatcher"),
        do_not_disturb: bus.do_not_disturb(),
        appearance: bus.appearance(),
    }
}

/// Desktops differ in which player they have, so each is tried.
pub async fn play(sound: Sound) -> Result<()> {
    let name = match sound {
        Sound::Finished => "complete",
        Sound::Question => "message-new-instant",
        Sound::Trouble => "dialog-warning",
    };
    let file = format!("/usr/share/sounds/freedesktop/stereo/{name}.oga");
    let players: [(_, &[&str]); 3] =
        [("canberra-gtk-play", &["--id", name]), ("pw-play", &[&file]), ("paplay", &[&file])];
    for (program, arguments) in players {
        if run_player(program, arguments).await.is_ok() {
            return Ok(());
        }
    }
    bail!("none of canberra-gtk-play, pw-play and paplay could play {file}")
}

struct Bus {
    connection: Connection,
    services: Vec<String>,
}

impl Bus {
    fn connect() -> Result<Bus> {
        let connection =
            connection::Builder::session()?.method_timeout(Duration::from_millis(200)).build()?;
        let daemon = Some("org.freedesktop.DBus");
        let names = connection.call_method(daemon, "/org/freedesktop/DBus", daemon, "ListNames", &())?;
        Ok(Bus { services: names.body().deserialize()?, connection })
    }

    fn has(&self, service: &str) -> bool {
        self.services.iter().any(|running| running == service)
    }

    /// There is no standard for it: these are KDE's, dunst's, Xfce's, swaync's and GNOME's.
    fn do_not_disturb(&self) -> bool {
        let is_on = |value: Option<OwnedValue>| value.is_some_and(|value| value.downcast_ref() == Ok(true));
        let property = |name| self.ask(NOTIFICATIONS, "org.freedesktop.DBus.Properties", "Get", &name);
        is_on(property((NOTIFICATIONS.0, "Inhibited")))
            || is_on(property(("org.dunstproject.cmd0", "paused")))
            || is_on(self.ask(XFCONF, XFCONF.0, "GetProperty", &("xfce4-notifyd", "/do-not-disturb")))
            || self.ask(SWAYNC, SWAYNC.0, "GetDnd", &()) == Some(true)
            || (self.has("org.gnome.Shell") && gnome_hides_banners())
    }

    fn appearance(&self) -> Appearance {
        let setting = ("org.freedesktop.appearance", "color-scheme");
        let scheme: Option<OwnedValue> =
            self.ask(PORTAL, "org.freedesktop.portal.Settings", "Read", &setting);
        match scheme.and_then(|scheme| scheme.downcast_ref::<u32>().ok()) {
            Some(1) => Appearance::Dark,
            Some(_) => Appearance::Light,
            None => Appearance::System,
        }
    }

    /// Asks only a service that is running: a question must not start one.
    fn ask<T: serde::de::DeserializeOwned + Type>(
        &self,
        (service, path): (&str, &str),
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Option<T> {
        let service = self.has(service).then_some(service)?;
        let reply = self.connection.call_method(Some(service), path, Some(interface), method, arguments);
        reply.ok()?.body().deserialize().ok()
    }
}

fn gnome_hides_banners() -> bool {
    let setting = ["get", "org.gnome.desktop.notifications", "show-banners"];
    Command::new("gsettings").args(setting).output().is_ok_and(|output| output.stdout.starts_with(b"false"))
}
