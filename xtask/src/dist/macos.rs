//! `yourturn.app`, and a zip of it. macOS gives notifications only to a signed app.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use yourturn::system::APP_ID;

use super::{Job, VERSION, contents};
use crate::process::output;
use crate::project;

pub fn app(job: &Job) -> Result<PathBuf> {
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

    output(Command::new("codesign").args(["--force", "--sign", "-"]).arg(&app))?;
    output(Command::new("ditto").args(["-c", "-k", "--keepParent"]).args([&app, &zip]))?;
    Ok(zip)
}
