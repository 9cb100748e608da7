//! Terminal devices. Windows has none.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Pid;
use anyhow::Result;

/// The device of the terminal that a process runs in. It is named through the process, because in a
/// container `/dev/pts/3` is another terminal than here.
#[cfg(target_os = "linux")]
pub fn of(pid: Pid) -> Option<PathBuf> {
    let is_terminal = |device: PathBuf| {
        device.to_str().is_some_and(|name| name.starts_with("/dev/pts/") || name.starts_with("/dev/tty"))
            && device != Path::new("/dev/tty")
    };
    let mut streams = (0..3).map(|stream| PathBuf::from(format!("/proc/{pid}/fd/{stream}")));
    streams.find(|stream| fs::read_link(stream).is_ok_and(is_terminal))
}

/// The device of the terminal that a process runs in.
#[cfg(all(unix, not(target_os = "linux")))]
pub fn of(pid: Pid) -> Option<PathBuf> {
    let ps = super::Call::new("ps", &["-o", "tty=", "-p", &pid.to_string()]);
    let name = super::child::output(&ps, Duration::from_secs(2)).ok()?;
    name.starts_with(char::is_alphabetic).then(|| Path::new("/dev").join(name.trim()))
}

#[cfg(windows)]
pub fn of(_: Pid) -> Option<PathBuf> {
    None
}

/// How long ago a key was last read from it. Linux may say up to 8 s too much.
pub fn unused_for(device: &Path) -> Option<Duration> {
    Some(fs::metadata(device).ok()?.accessed().ok()?.elapsed().unwrap_or_default())
}

/// One write that never waits: a terminal at the end of a dead link must hold nobody up.
#[cfg(unix)]
pub fn write(device: &Path, text: &str) -> Result<()> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(device, flags, Mode::empty())?;
    anyhow::ensure!(rustix::termios::isatty(&terminal), "it is not a terminal");
    anyhow::ensure!(rustix::io::write(&terminal, text.as_bytes())? == text.len(), "the terminal is full");
    Ok(())
}

#[cfg(windows)]
pub fn write(_: &Path, _: &str) -> Result<()> {
    anyhow::bail!("Windows has no terminal devices")
}
