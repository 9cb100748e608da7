//! A running `yourturn watch --json`, and what it has printed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::desktop::{Process, wait_until};

pub struct Stream {
    _process: Process,
    file: PathBuf,
}

impl Stream {
    /// Returns after the first scan, so that later handoffs alert.
    pub fn start(mut yourturn: Command, scratch: &Path) -> Result<Stream> {
        let file = scratch.join("stream.jsonl");
        let process = Process::spawn(yourturn.args(["watch", "--json"]).stdout(File::create(&file)?))?;
        let stream = Stream { _process: process, file };
        stream.expect_snapshot("the first scan is done", |_| true)?;
        Ok(stream)
    }

    pub fn events(&self, kind: &str) -> Result<Vec<Value>> {
        let text = fs::read_to_string(&self.file)?;
        let whole_lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let events: Vec<Value> = whole_lines.map(serde_json::from_str).collect::<Result<_, _>>()?;
        Ok(events.into_iter().filter(|event| event["event"] == kind).collect())
    }

    pub fn expect_snapshot(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Result<()> {
        wait_until(what, || Ok(self.events("snapshot")?.last().is_some_and(&holds)))
    }

    pub fn expect_state(&self, id: &str, state: &str) -> Result<()> {
        self.expect_snapshot(&format!("the session is {state}"), |snapshot| {
            let mut sessions = snapshot["sessions"].as_array().into_iter().flatten();
            sessions.any(|session| session["id"] == id && session["state"] == state)
        })
    }

    /// Waits for that many alerts, which must be all so far and about these sessions.
    pub fn expect_alerts(&self, sessions: &[String]) -> Result<()> {
        let count = sessions.len();
        wait_until(&format!("there are {count} alerts"), || Ok(self.events("alert")?.len() >= count))?;
        let alerted: Vec<_> = self.events("alert")?.iter().map(|alert| alert["session"].clone()).collect();
        ensure!(alerted == sessions, "expected alerts for {sessions:?}, got {alerted:?}");
        Ok(())
    }
}
