//! abtop, the lightest other program that reads the same files.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::home::{Home, Live};
use super::observer::Observer;
use crate::process::{Process, output, wait_until};
use crate::pty;

const COLUMNS: u16 = 120;
const LINES: u16 = 40;

pub struct Peer(PathBuf);

/// Its live mode, in a terminal of its own.
pub struct Top {
    pub process: Process,
    pub screen: Observer,
}

impl Peer {
    /// How often its live mode looks at the sessions.
    pub const TICK: Duration = Duration::from_secs(2);

    pub fn on_path() -> Option<Peer> {
        which::which("abtop").ok().map(Peer)
    }

    pub fn describe(&self) -> Result<String> {
        let version = output(self.command(&Home::empty()?).arg("--version"))?;
        Ok(format!(
            "{version} runs as `abtop --json`, or live in a {COLUMNS} x {LINES} terminal whose own cost is not counted."
        ))
    }

    pub fn status(&self, home: &Home) -> Command {
        let mut command = self.command(home);
        command.arg("--json");
        command
    }

    /// It finds sessions through the process table, so any other agent on the machine adds to its work.
    pub fn check(&self, live: &Live) -> Result<()> {
        #[derive(Deserialize)]
        struct Listing {
            sessions: Vec<Row>,
        }
        #[derive(Deserialize)]
        struct Row {
            session_id: String,
        }
        let listing: Listing = serde_json::from_str(&output(&mut self.status(live.home))?)?;
        let seen: BTreeSet<_> = listing.sessions.iter().map(|row| row.session_id.as_str()).collect();
        ensure!(
            seen == live.ids().collect(),
            "abtop lists {} sessions, which are not the {} live ones; is another agent running?",
            seen.len(),
            live.sessions.len(),
        );
        Ok(())
    }

    /// Returns once it has drawn a session.
    pub fn top(&self, live: &Live) -> Result<Top> {
        let (process, screen) = pty::spawn(self.command(live.home), COLUMNS, LINES)?;

        let projects: BTreeSet<_> = live.projects().map(str::to_owned).collect();
        let mut emulator = vt100::Parser::new(LINES.try_into()?, COLUMNS.try_into()?, 0);
        let decode = move |bytes: &[u8]| {
            emulator.process(bytes);
            Ok(emulator.screen().rows(0, COLUMNS).filter_map(|row| read_row(&row, &projects)).collect())
        };
        let mut screen = Observer::new(screen, Box::new(decode));
        wait_until("abtop draws a session", || {
            live.projects().try_fold(false, |any, project| Ok(any || screen.shown(project)?.is_some()))
        })?;
        Ok(Top { process, screen })
    }

    fn command(&self, home: &Home) -> Command {
        let mut command = home.command(&self.0);
        // It would otherwise run `claude` to make up titles. Now all of its work is in its one process.
        command.env("PATH", home.path().join("no-programs"));
        command
    }
}

fn read_row(row: &str, projects: &BTreeSet<String>) -> Option<(String, bool)> {
    let states = [("◌ Wait", true), ("◉ Think", false), ("● Exec", false)];
    let (_, is_finished) = states.into_iter().find(|(label, _)| row.contains(label))?;
    Some((row.split_whitespace().find_map(|word| projects.get(word))?.clone(), is_finished))
}
