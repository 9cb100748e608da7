//! What a running program says about the sessions, and when it said so.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use anyhow::Result;

use crate::process::wait_until;
pub use crate::pty::{Chunk, stamp};

/// Takes the next piece of output, and names the projects that it shows, each with whether it has finished.
type Decoder = Box<dyn FnMut(&[u8]) -> Result<Vec<(String, bool)>>>;

pub struct Observer {
    chunks: Receiver<Chunk>,
    decode: Decoder,
    /// By project.
    shown: BTreeMap<String, Shown>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shown {
    Working,
    FinishedSince(Instant),
}

impl Observer {
    pub fn new(output: impl Read + Send + 'static, decode: Decoder) -> Observer {
        Observer { chunks: stamp(output), decode, shown: BTreeMap::new() }
    }

    pub fn shown(&mut self, project: &str) -> Result<Option<Shown>> {
        for (at, bytes) in self.chunks.try_iter() {
            for (project, is_finished) in (self.decode)(&bytes)? {
                let shown = self.shown.entry(project).or_insert(Shown::Working);
                match (is_finished, *shown) {
                    (true, Shown::Working) => *shown = Shown::FinishedSince(at),
                    (true, Shown::FinishedSince(_)) => {}
                    (false, _) => *shown = Shown::Working,
                }
            }
        }
        Ok(self.shown.get(project).copied())
    }

    pub fn await_listed(&mut self, projects: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        projects.into_iter().try_for_each(|project| {
            wait_until("every live session is listed", || Ok(self.shown(project.as_ref())?.is_some()))
        })
    }
}
