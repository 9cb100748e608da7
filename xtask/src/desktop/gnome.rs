//! A private desktop that runs the real GNOME Shell, on X11.

use std::path::Path;

use anyhow::{Context, Result};
use yourturn::storage::files;

use super::{Desktop, USUAL_SIZE, aim};
use crate::process::wait_until;

pub struct Gnome {
    pub desktop: Desktop,
}

impl Gnome {
    /// `program` is installed as an app, since GNOME treats the banners of one that is not more loosely.
    pub fn start(program: &Path) -> Result<Gnome> {
        let mut desktop = Desktop::without_window_manager(USUAL_SIZE)?;
        let entry = format!("[Desktop Entry]\nType=Application\nName=yourturn\nExec={}\n", program.display());
        files::write_atomically(
            &desktop.home().join(".local/share/applications/yourturn.desktop"),
            entry.as_bytes(),
        )?;
        // The unsafe mode lets a test ask what is on screen.
        let shell = ["gnome-shell", "--x11", "--sm-disable", "--unsafe-mode"];
        desktop.daemons.push(desktop.serve("org.gnome.Shell", &shell)?);
        let relay = ["gjs", "/usr/share/gnome-shell/org.gnome.Shell.Notifications"];
        desktop.daemons.push(desktop.serve("org.freedesktop.Notifications", &relay)?);

        let gnome = Gnome { desktop };
        wait_until("GNOME has started", || {
            Ok(gnome.ask("Main.layoutManager._startingUp").ok() == Some(false))
        })?;
        // Its own notices, such as the one about the unsafe mode, would stay up until the mouse moves.
        let clear = "Main.messageTray.getSources().forEach(source => source.destroy())";
        gnome.ask::<bool>(&format!("Main.welcomeDialog?.close(); Main.overview.hide(); {clear}; true"))?;
        Ok(gnome)
    }

    /// The titles of the banners that it keeps for us, oldest first.
    pub fn banners(&self) -> Result<Vec<String>> {
        let ours = "Main.messageTray.getSources().filter(source => source.app?.id == 'yourturn.desktop')";
        self.ask(&format!("{ours}.flatMap(source => source.notifications).map(banner => banner.title)"))
    }

    /// The title of the one that is on screen.
    pub fn visible_banner(&self) -> Result<Option<String>> {
        self.ask("Main.messageTray._notification?.title ?? null")
    }

    pub fn click_banner(&self) -> Result<()> {
        aim();
        self.desktop.click((640, 60), 1)
    }

    fn ask<T: serde::de::DeserializeOwned>(&self, script: &str) -> Result<T> {
        let script = format!("string:{script}");
        let reply =
            self.desktop.call("org.gnome.Shell", "/org/gnome/Shell", "org.gnome.Shell.Eval", &[&script])?;
        let json = reply.split_once("string \"").and_then(|(_, json)| json.strip_suffix('"'));
        serde_json::from_str(json.unwrap_or_default()).with_context(|| format!("GNOME answered: {reply}"))
    }
}
