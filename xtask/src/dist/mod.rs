//! Packages for the system that this runs on, made with that system's own tools.

mod contents;
mod linux;
mod macos;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Options {
    /// Package this program, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Where the packages go [default: target/dist]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    let binary = options.binary.map_or_else(build, Ok)?;
    let out = std::path::absolute(options.out.unwrap_or_else(|| target().join("dist")))?;
    fs::create_dir_all(&out)?;
    // What is unpacked is for every user to read.
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::WGRP | rustix::fs::Mode::WOTH);
    let scratch = tempfile::tempdir()?;
    let name = format!("yourturn-{VERSION}-{}-{}", env::consts::OS, env::consts::ARCH);
    let job = Job { binary, scratch: scratch.path().to_owned(), name, out };
    let packages = match env::consts::OS {
        "linux" => vec![linux::archive(&job)?, linux::deb(&job)?],
        "macos" => vec![macos::app(&job)?],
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

fn build() -> Result<PathBuf> {
    let arguments = ["build", "--release", "--locked", "--package", "yourturn", "--target-dir"];
    execute(Command::new(env!("CARGO")).args(arguments).arg(target()).current_dir(project()))?;
    Ok(target().join(format!("release/yourturn{}", env::consts::EXE_SUFFIX)))
}

fn windows_zip(job: &Job) -> Result<PathBuf> {
    let (folder, zip) = (job.scratch.join(&job.name), job.archive("zip"));
    contents::copy(&job.binary, &folder.join("yourturn.exe"))?;
    contents::copy(&project().join("assets/yourturn.png"), &folder.join("yourturn.png"))?;
    contents::completions(clap_complete::Shell::PowerShell, &folder.join("yourturn.ps1"))?;
    contents::documents(&folder)?;
    // Windows' own tar writes a zip when the name asks for one.
    execute(Command::new("tar").arg("-acf").arg(&zip).arg(&job.name).current_dir(&job.scratch))?;
    Ok(zip)
}

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the project")
}

fn target() -> PathBuf {
    project().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Runs a tool and returns what it printed. Its complaints go to the user.
fn execute(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.stderr(std::io::stderr()).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
