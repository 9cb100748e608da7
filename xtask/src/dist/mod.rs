//! Packages for the system that this runs on, made with that system's own tools.

mod contents;
mod linux;
mod macos;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail};

use crate::process::output;
use crate::project::{self, Build};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Options {
    /// Package this program, and build none, not even the static one
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Where the packages go [default: target/dist]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Sign the macOS app as this identity, so that its consents outlive an update [default: ad hoc]
    #[arg(long, value_name = "IDENTITY")]
    sign: Option<String>,
}

pub fn run(options: Options) -> Result<()> {
    let builds = options.binary.is_none();
    let binary = Build::Release.unless(options.binary)?;
    let out = std::path::absolute(options.out.unwrap_or_else(|| project::target().join("dist")))?;
    fs::create_dir_all(&out)?;
    // What is unpacked is for every user to read.
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::WGRP | rustix::fs::Mode::WOTH);
    let scratch = tempfile::tempdir()?;
    let name = format!("yourturn-{VERSION}-{}-{}", env::consts::OS, env::consts::ARCH);
    let job = Job { binary, scratch: scratch.path().to_owned(), name, out };
    let packages = match env::consts::OS {
        "linux" if builds => vec![linux::archive(&job)?, linux::deb(&job)?, linux::lone_file(&job)?],
        "linux" => vec![linux::archive(&job)?, linux::deb(&job)?],
        "macos" => vec![macos::app(&job, options.sign.as_deref())?],
        "windows" => vec![windows_zip(&job)?],
        other => bail!("there is no package for {other}"),
    };
    packages.iter().for_each(|package| println!("{}", package.display()));
    Ok(())
}

struct Job {
    binary: PathBuf,
    /// An empty folder in which to lay packages out.
    scratch: PathBuf,
    /// As in `yourturn-0.1.0-linux-x86_64`.
    name: String,
    out: PathBuf,
}

impl Job {
    fn archive(&self, extension: &str) -> PathBuf {
        self.out.join(format!("{}.{extension}", self.name))
    }
}

fn windows_zip(job: &Job) -> Result<PathBuf> {
    let (folder, zip) = (job.scratch.join(&job.name), job.archive("zip"));
    contents::copy(&job.binary, &folder.join("yourturn.exe"))?;
    contents::copy(&project::root().join("assets/yourturn.png"), &folder.join("yourturn.png"))?;
    contents::completions(clap_complete::Shell::PowerShell, &folder.join("yourturn.ps1"))?;
    contents::documents(&folder)?;
    // Windows' own tar writes a zip when the name asks for one.
    output(Command::new("tar").arg("-acf").arg(&zip).arg(&job.name).current_dir(&job.scratch))?;
    Ok(zip)
}
