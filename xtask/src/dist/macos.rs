//! `yourturn.app`, and a zip of it. macOS gives notifications only to a signed app.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use yourturn::system::APP_ID;

use super::{Job, VERSION, contents};
use crate::process::output;
use crate::project;

pub fn app(job: &Job, identity: Option<&str>) -> Result<PathBuf> {
    let (app, zip) = (job.out.join("yourturn.app"), job.archive("zip"));
    if app.exists() {
        fs::remove_dir_all(&app)?;
    }
    let resources = app.join("Contents/Resources");
    contents::copy(&job.binary, &app.join("Contents/MacOS/yourturn"))?;
    let info = include_str!("Info.plist").replace("{id}", APP_ID).replace("{version}", VERSION);
    contents::write(&app.join("Contents/Info.plist"), info)?;
    contents::share(&resources.join("share"), "site-functions")?;

    let icons = job.scratch.join("yourturn.iconset");
    fs::create_dir(&icons)?;
    for size in ["16", "32", "128", "256", "512"] {
        let (source, icon) =
            (project::root().join("assets/yourturn.png"), icons.join(format!("icon_{size}x{size}.png")));
        output(Command::new("sips").args(["-z", size, size]).arg(source).arg("--out").arg(icon))?;
    }
    output(
        Command::new("iconutil").args(["-c", "icns", "-o"]).args([resources.join("yourturn.icns"), icons]),
    )?;

    let entitlements = job.scratch.join("entitlements.plist");
    contents::write(&entitlements, include_str!("entitlements.plist"))?;
    let mut sign = Command::new("codesign");
    sign.args(["--force", "--options", "runtime", "--sign", identity.unwrap_or("-"), "--entitlements"]);
    output(sign.args([&entitlements, &app]))?;
    output(Command::new("ditto").args(["-c", "-k", "--keepParent"]).args([&app, &zip]))?;
    Ok(zip)
}
