//! What a person at the desktop sees and clicks.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result};

use super::Desktop;
use crate::process::{Process, wait_until};

pub const PANEL: &str = "yourturn alert";
pub const LIST: &str = "yourturn sessions";

/// The middles of the panel's buttons.
pub const DISMISS: (i32, i32) = (266, 105);
pub const SNOOZE: (i32, i32) = (350, 105);
pub const OPEN: (i32, i32) = (440, 105);
pub const OTHERS: (i32, i32) = (104, 105);

/// The calls with which banners are shown.
pub struct Overheard {
    _listener: Process,
    file: PathBuf,
}

impl Overheard {
    pub fn expect(&self, text: &str) -> Result<()> {
        wait_until(&format!("a banner says `{text}`"), || Ok(fs::read_to_string(&self.file)?.contains(text)))
    }
}

impl Desktop {
    /// The id of the visible window with this title.
    pub fn window(&self, title: &str) -> Option<String> {
        self.run(&["xdotool", "search", "--onlyvisible", "--name", &format!("^{title}$")]).ok()
    }

    /// The left, top, right and bottom of the visible window with this title.
    pub fn edges(&self, title: &str) -> Option<[i32; 4]> {
        let report = self.run(&["xwininfo", "-id", &self.window(title)?]).ok()?;
        let number = |name| report.split_once(name)?.1.split_whitespace().next()?.parse::<i32>().ok();
        let (x, y) = (number("Absolute upper-left X:")?, number("Absolute upper-left Y:")?);
        Some([x, y, x + number("Width:")?, y + number("Height:")?])
    }

    pub fn overhear_banners(&self) -> Result<Overheard> {
        let file = self.path("banners");
        let listener =
            Process::spawn(self.command("dbus-monitor").arg("member=Notify").stdout(File::create(&file)?))?;
        let overheard = Overheard { _listener: listener, file };
        overheard.expect("NameLost").map(|()| overheard)
    }

    pub fn banners(&self) -> Result<usize> {
        let count = |kind| anyhow::Ok(self.run(&["dunstctl", "count", kind])?.parse::<usize>()?);
        Ok(count("displayed")? + count("waiting")?)
    }

    /// Waits until the screen has exactly these pop-ups.
    pub fn expect(&self, panel: bool, banners: usize) -> Result<()> {
        wait_until(&format!("panel is {panel} and there are {banners} banners"), || {
            Ok(self.window(PANEL).is_some() == panel && self.banners().unwrap_or(0) == banners)
        })
    }

    pub fn expect_open(&self, title: &str, is_open: bool) -> Result<()> {
        wait_until(&format!("`{title}` is open: {is_open}"), || Ok(self.window(title).is_some() == is_open))
    }

    pub fn expect_focus(&self, title: &str) -> Result<()> {
        wait_until(&format!("`{title}` has the keyboard"), || {
            Ok(self.focus().is_ok_and(|focus| self.window(title) == Some(focus)))
        })
    }

    /// Leaves a screenshot in `e2e` beside this program, for a person to look at.
    pub fn keep_picture(&self, name: &str) -> Result<()> {
        let folder = env::current_exe()?.with_file_name("e2e");
        fs::create_dir_all(&folder)?;
        aim();
        self.run(&["import", "-window", "root", &format!("{}/{name}.png", folder.display())]).map(drop)
    }

    pub fn press(&self, (x, y): (i32, i32)) -> Result<()> {
        aim();
        let panel = self.window(PANEL).context("there is no panel")?;
        let (x, y) = (x.to_string(), y.to_string());
        self.run(&["xdotool", "mousemove", "--window", &panel, &x, &y, "sleep", "0.1", "click", "1"])
            .map(drop)
    }
}

/// A click on something that has only just appeared is ignored, as no person could have aimed it.
pub fn aim() {
    thread::sleep(Duration::from_millis(800));
}
