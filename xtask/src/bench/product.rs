//! `yourturn`, as a user starts it.

use std::io;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use aggregator::{Snapshot, State};
use anyhow::{Result, ensure};
use yourturn::pipeline::Event;

use super::home::{Home, Live};
use super::observer::Observer;
use crate::process::{Process, output, wait_until};

pub struct Product(pub PathBuf);

/// A running monitor, and a `watch --json` that reads from it.
pub struct Monitor {
    // First, so that it ends first. It would otherwise take over the monitor's work.
    pub reader: Process,
    pub process: Process,
    pub stream: Observer,
}

/// What shows that a turn has finished.
#[derive(Clone, Copy, PartialEq)]
pub enum Finished {
    InSnapshot,
    ByAlert,
}

impl Product {
    pub fn command(&self, home: &Home, arguments: &[&str]) -> Command {
        let mut command = home.command(&self.0);
        command.args(arguments);
        command
    }

    /// Fails unless every live session is in it, since a wrong answer has no speed.
    pub fn snapshot(&self, live: &Live) -> Result<Snapshot> {
        let text = output(&mut self.command(live.home, &["status", "--json"]))?;
        let snapshot: Snapshot = serde_json::from_str(&text)?;
        let is_listed =
            |id| snapshot.sessions.iter().any(|row| row.id.as_str() == id && row.live == Some(true));
        ensure!(live.ids().all(is_listed), "yourturn does not list every live session");
        Ok(snapshot)
    }

    /// With no desktop.
    pub fn monitor(&self, live: &Live) -> Result<Monitor> {
        self.monitor_from(self.command(live.home, &[]), live)
    }

    /// Returns once the stream lists every live session.
    pub fn monitor_from(&self, mut command: Command, live: &Live) -> Result<Monitor> {
        let process = Process::spawn(command.stdout(Stdio::null()).stderr(Stdio::null()))?;
        // A `watch` that came too early would run a pipeline of its own. Asking `doctor` would add to the
        // monitor's CPU time.
        let socket = live.home.socket();
        wait_until("the monitor listens", || Ok(UnixStream::connect(&socket).is_ok()))?;
        let (reader, mut stream) = self.watch(live.home, Finished::InSnapshot)?;
        stream.await_listed(live.projects())?;
        Ok(Monitor { reader, process, stream })
    }

    pub fn watch(&self, home: &Home, finished: Finished) -> Result<(Process, Observer)> {
        let (events, stdout) = io::pipe()?;
        let reader = Process::spawn(self.command(home, &["watch", "--json"]).stdout(stdout))?;
        let mut unread = Vec::new();
        Ok((reader, Observer::new(events, Box::new(move |bytes| decode(&mut unread, bytes, finished)))))
    }
}

fn decode(unread: &mut Vec<u8>, bytes: &[u8], finished: Finished) -> Result<Vec<(String, bool)>> {
    unread.extend(bytes);
    let rest = unread.split_off(unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    let mut shown = Vec::new();
    for line in String::from_utf8(std::mem::replace(unread, rest))?.lines() {
        match serde_json::from_str(line)? {
            Event::Snapshot(snapshot) => {
                let rows = snapshot.sessions.iter().filter(|row| row.live == Some(true));
                let states =
                    rows.filter_map(|row| Some((row.project.clone()?, row.state == State::YourTurn)));
                shown.extend(states.filter(|(_, has_ended)| finished == Finished::InSnapshot || !has_ended));
            }
            Event::Alert(alert) if finished == Finished::ByAlert => {
                shown.extend(alert.project.map(|it| (it, true)))
            }
            _ => {}
        }
    }
    Ok(shown)
}
