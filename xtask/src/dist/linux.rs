//! An archive to unpack over any prefix, a `.deb`, and one file to copy to a server.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Job, VERSION, contents};
use crate::process::output;
use crate::project::{self, Build};

const DESKTOP_ENTRY: &str = "\
[Desktop Entry]
Type=Application
Name=yourturn
Comment=See which coding session needs you
Exec=yourturn
Icon=yourturn
Categories=Development;
Keywords=Claude;Codex;agent;
StartupNotify=false
";

pub fn archive(job: &Job) -> Result<PathBuf> {
    let archive = job.archive("tar.gz");
    install(job, &job.scratch.join(&job.name), "site-functions")?;
    let mut tar = Command::new("tar");
    tar.args(["--owner=0", "--group=0", "--numeric-owner", "--sort=name", "-czf"]);
    output(tar.arg(&archive).arg(&job.name).current_dir(&job.scratch))?;
    Ok(archive)
}

pub fn deb(job: &Job) -> Result<PathBuf> {
    let root = job.scratch.join("debian/yourturn");
    install(job, &root.join("usr"), "vendor-completions")?;
    contents::copy(&project::root().join("LICENSE-MIT"), &root.join("usr/share/doc/yourturn/copyright"))?;
    let pages = fs::read_dir(root.join("usr/share/man/man1"))?.flatten().map(|page| page.path());
    output(Command::new("gzip").arg("-9n").args(pages))?;

    // Debian's tools work out the architecture, the size and the version of libc that the program needs.
    contents::write(&job.scratch.join("debian/control"), include_str!("control"))?;
    let changelog =
        format!("yourturn ({VERSION}) unstable; urgency=low\n\n  * See CHANGELOG.md.\n\n{}", signature());
    contents::write(&job.scratch.join("debian/changelog"), changelog)?;
    fs::create_dir(root.join("DEBIAN"))?;
    output(Command::new("dpkg-shlibdeps").arg(root.join("usr/bin/yourturn")).current_dir(&job.scratch))?;
    output(Command::new("dpkg-gencontrol").arg("-Pdebian/yourturn").current_dir(&job.scratch))?;

    let architecture = output(Command::new("dpkg").arg("--print-architecture"))?;
    let deb = job.out.join(format!("yourturn_{VERSION}_{architecture}.deb"));
    output(Command::new("dpkg-deb").args(["--root-owner-group", "-Zgzip", "--build"]).args([&root, &deb]))?;
    Ok(deb)
}

pub fn lone_file(job: &Job) -> Result<PathBuf> {
    let file = job.out.join(format!("{}-static", job.name));
    contents::copy(&Build::Static.make()?, &file)?;
    Ok(file)
}

/// The last line of an entry in a Debian changelog.
fn signature() -> String {
    format!(" -- The yourturn authors <>  {}\n", jiff::Timestamp::now().strftime("%a, %d %b %Y %T +0000"))
}

fn install(job: &Job, prefix: &Path, zsh_functions: &str) -> Result<()> {
    let (share, assets) = (prefix.join("share"), project::root().join("assets"));
    contents::copy(&job.binary, &prefix.join("bin/yourturn"))?;
    contents::copy(&assets.join("yourturn.svg"), &share.join("icons/hicolor/scalable/apps/yourturn.svg"))?;
    contents::write(&share.join("applications/yourturn.desktop"), DESKTOP_ENTRY)?;
    contents::share(&share, zsh_functions)
}
