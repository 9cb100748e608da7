//! A heavy user's home: half a year of history, and the sessions that are open now.

mod history;
mod live;
mod moulds;
mod prose;
mod stage;

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use tempfile::TempDir;
use yourturn::storage::files;
use yourturn::storage::folders::Folders;

pub use self::live::{Cast, Live};
pub use self::moulds::Moulds;
pub use self::prose::Prose;
use crate::tmux::Variables;

pub const KB: usize = 1 << 10;
pub const MB: usize = 1 << 20;

pub struct Home {
    folder: TempDir,
    /// How much history it has, in words.
    pub summary: String,
}

impl Home {
    pub fn empty() -> Result<Home> {
        let folder = tempfile::Builder::new().prefix("bench.").tempdir()?;
        files::create_private(&folder.path().join("run"))?;
        Ok(Home { folder, summary: "no history".into() })
    }

    pub fn with_history(sessions: usize, moulds: &Moulds, seed: u64) -> Result<Home> {
        let mut home = Home::empty()?;
        fastrand::seed(seed);
        let sizes = history::write(home.path(), sessions, moulds)?;
        let (files, megabytes) = (sizes.len(), sizes.iter().sum::<usize>() / MB);
        home.summary = format!("{sessions} past sessions in {files} files, {megabytes} MB");
        Ok(home)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Where its monitor listens.
    pub fn socket(&self) -> PathBuf {
        self.path().join(format!("run/yourturn/{}.sock", Folders::under(self.path()).instance()))
    }

    /// A command that sees this home, no desktop, and nothing of the caller's.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables()).stdin(Stdio::null()).current_dir(self.path());
        command
    }

    pub fn variables(&self) -> Variables {
        let no_bus = format!("unix:path={}", self.path().join("run/no-bus").display());
        let variables = [
            ("HOME", self.path().into()),
            ("XDG_RUNTIME_DIR", self.path().join("run").into()),
            ("PATH", env::var_os("PATH").unwrap_or_default()),
            ("LANG", "C.UTF-8".into()),
            ("TERM", "xterm-256color".into()),
            ("DBUS_SESSION_BUS_ADDRESS", no_bus.clone().into()),
            ("DBUS_SYSTEM_BUS_ADDRESS", no_bus.into()),
        ];
        variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    pub fn write_settings(&self, settings: &str) -> Result<()> {
        files::write_atomically(&Folders::under(self.path()).settings_file(), settings.as_bytes())
    }

    /// So that the disk is not still catching up during a measurement.
    fn flush(&self) -> Result<()> {
        Ok(rustix::fs::syncfs(File::open(self.path())?)?)
    }
}
