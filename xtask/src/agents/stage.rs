//! What an agent can do to a machine, whether that is real or simulated.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use adapters::Pid;
use anyhow::{Result, bail};
use jiff::Timestamp;

/// A change to the machine. Paths are relative to the home.
#[derive(Debug, Clone)]
pub enum Effect {
    Append(PathBuf, String),
    Write(PathBuf, String),
    Remove(PathBuf),
    /// The process keeps the file open, and locks it if it is a lock.
    Hold(Pid, PathBuf),
    /// The process starts a command on behalf of this thread.
    Run(Pid, String),
    Halt(Pid),
    Kill(Pid),
}

/// What the system or a terminal shows of a process.
pub enum Condition {
    Receives(bool),
    IsSuspended(bool),
    Shows(String),
}

/// Where agents play: the real machine, or the simulator's.
pub trait Stage {
    fn home(&self) -> &Path;
    fn now(&self) -> Timestamp;
    fn spawn(&mut self) -> Result<Pid>;
    fn apply(&mut self, effect: Effect) -> Result<()>;

    /// Starts a process that can be found by its name and its folder, as in a terminal.
    fn spawn_as(&mut self, _program: &str, _folder: &Path) -> Result<Pid> {
        self.spawn()
    }

    fn impose(&mut self, _: Pid, _: Condition) -> Result<()> {
        bail!("only the simulator can do that")
    }
}

/// Carries out an effect on a file, and returns the file if it is still there.
pub fn change_file(home: &Path, effect: &Effect) -> Result<Option<File>> {
    let (path, text, appends) = match effect {
        Effect::Append(path, text) => (home.join(path), text, true),
        Effect::Write(path, text) => (home.join(path), text, false),
        Effect::Remove(path) if home.join(path).exists() => {
            return Ok(fs::remove_file(home.join(path)).map(|()| None)?);
        }
        _ => return Ok(None),
    };
    fs::create_dir_all(path.parent().unwrap_or(home))?;
    let mut file = File::options().create(true).write(true).append(appends).truncate(!appends).open(path)?;
    file.write_all(text.as_bytes())?;
    Ok(Some(file))
}
