//! A program in a terminal of its own, whose keyboard and screen are ours.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};

use crate::process::Process;

const PATIENCE: Duration = Duration::from_secs(30);

/// A piece of output, with the time at which it was read.
pub type Chunk = (Instant, Vec<u8>);

pub struct Pty {
    _process: Process,
    keyboard: File,
    chunks: Receiver<Chunk>,
    /// All that the program has written, and what a terminal makes of that.
    raw: Vec<u8>,
    emulator: vt100::Parser,
}

impl Pty {
    pub fn start(command: Command, columns: u16, lines: u16) -> Result<Pty> {
        let (process, keyboard) = spawn(command, columns, lines)?;
        let (chunks, emulator) =
            (stamp(keyboard.try_clone()?), vt100::Parser::new(lines.try_into()?, columns.try_into()?, 0));
        Ok(Pty { _process: process, keyboard, chunks, raw: Vec::new(), emulator })
    }

    pub fn press(&mut self, keys: &str) -> Result<()> {
        Ok(self.keyboard.write_all(keys.as_bytes())?)
    }

    /// All that has been written until now.
    pub fn raw(&mut self) -> String {
        while let Ok((_, bytes)) = self.chunks.try_recv() {
            self.take(&bytes);
        }
        String::from_utf8_lossy(&self.raw).into_owned()
    }

    /// Waits until the screen's text satisfies `holds`, and returns when that came about.
    pub fn shows(&mut self, what: &str, holds: impl Fn(&str) -> bool) -> Result<Instant> {
        self.raw();
        let (mut since, deadline) = (Instant::now(), Instant::now() + PATIENCE);
        while let screen = self.emulator.screen().contents()
            && !holds(&screen)
        {
            let chunk = self.chunks.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let (at, bytes) = chunk.with_context(|| format!("the screen does not show {what}:\n{screen}"))?;
            self.take(&bytes);
            since = at;
        }
        Ok(since)
    }

    fn take(&mut self, bytes: &[u8]) {
        self.emulator.process(bytes);
        self.raw.extend(bytes);
    }
}

/// Returns the process, and the other side of its terminal.
pub fn spawn(mut command: Command, columns: u16, lines: u16) -> Result<(Process, File)> {
    let (screen, terminal) = open_terminal(columns, lines)?;
    command.stdin(terminal.try_clone()?).stdout(terminal.try_clone()?).stderr(terminal);
    // SAFETY: the closure makes two system calls, and neither locks nor allocates.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        })
    };
    Ok((Process::spawn(&mut command)?, File::from(screen)))
}

/// Reads on a thread that does nothing else, so that decoding is no part of any time.
pub fn stamp(mut output: impl Read + Send + 'static) -> Receiver<Chunk> {
    let (sender, chunks) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = output.read(&mut buffer)
            && sender.send((Instant::now(), buffer[..length].to_vec())).is_ok()
        {}
    });
    chunks
}

/// The side that is read, and the side that a program is given.
pub fn open_terminal(columns: u16, lines: u16) -> io::Result<(OwnedFd, OwnedFd)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = pty::openpt(flags)?;
    pty::unlockpt(&screen)?;
    termios::tcsetwinsize(&screen, Winsize { ws_row: lines, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 })?;
    let terminal = pty::ioctl_tiocgptpeer(&screen, flags)?;
    Ok((screen, terminal))
}
