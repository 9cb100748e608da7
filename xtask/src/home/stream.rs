//! The events of a running `watch --json`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::mem;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;
use yourturn::pipeline::Event;

use crate::agents::Agent;
use crate::process::{Process, wait_until};
use crate::simulate::run::describe;

pub struct Stream {
    _process: Process,
    pub file: NamedTempFile,
    output: BufReader<File>,
    unfinished: Vec<u8>,
    /// The alerts and retractions that [`Stream::expect`] has seen, and how many of them it has judged.
    notices: Vec<(Duration, Event)>,
    judged: usize,
}

impl Stream {
    pub(super) fn open(mut watch: Command, scratch: &Path) -> Result<Stream> {
        let file = NamedTempFile::new_in(scratch)?;
        let process = Process::spawn(watch.stdout(file.reopen()?))?;
        let (output, (unfinished, notices, judged)) = (BufReader::new(file.reopen()?), Default::default());
        let mut stream = Stream { _process: process, file, output, unfinished, notices, judged };
        wait_until("the stream begins", || Ok(!stream.output.fill_buf()?.is_empty()))?;
        Ok(stream)
    }

    /// The events that have been printed since the last call.
    pub fn read(&mut self) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        while self.output.read_until(b'\n', &mut self.unfinished)? > 0 && self.unfinished.ends_with(b"\n") {
            events.push(serde_json::from_slice(&mem::take(&mut self.unfinished))?);
        }
        Ok(events)
    }

    /// Waits for the next alerts and retractions, which must be these, as in "alerts your_turn" and
    /// "retracts answered", and all about `agent`.
    pub fn expect(&mut self, agent: &Agent, expected: &[&str]) -> Result<()> {
        wait_until(&format!("{} {expected:?}", agent.provider), || {
            let notices = self.read()?.into_iter().filter(|event| !matches!(event, Event::Snapshot(_)));
            self.notices.extend(notices.map(|event| (Duration::ZERO, event)));
            Ok(self.notices.len() >= self.judged + expected.len())
        })?;
        let heard = describe(&self.notices, str::to_owned).split_off(self.judged);
        let heard: Vec<String> =
            heard.iter().map(|(_, line)| line.replace(&format!("{} ", agent.id), "")).collect();
        self.judged = self.notices.len();
        ensure!(heard == expected, "expected {expected:?}, but heard {heard:?}");
        Ok(())
    }
}
