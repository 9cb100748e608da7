//! Keeps a link to another machine up, through the command that prints its event stream.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use aggregator::Snapshot;
use anyhow::{Context, Result, bail, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use watcher::{Now, Steady};

use super::remote_line::{LONGEST_LINE, snapshot_in};
use crate::pipeline::actor::{Stage, Task};
use crate::pipeline::address::{Address, Outlet};
use crate::storage::settings::CommandLine;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A link that stood this long earns a quick retry.
const STABLE_AFTER: Duration = Duration::from_secs(10);
/// A command that has sent no snapshot by then is stuck, as at a password prompt.
const FIRST_SNAPSHOT_WITHIN: Duration = Duration::from_mins(1);
/// The rest after each line, which keeps a flood from taking the processor or filling a mailbox.
const LINE_GAP: Duration = Duration::from_millis(2);

pub enum ToRemote {
    Tick,
    Heard(Arc<Snapshot>),
    Lost(anyhow::Error),
}

#[derive(Clone)]
pub struct Setup {
    pub myself: Address<ToRemote>,
    pub command: CommandLine,
    pub relay: Outlet<Option<Arc<Snapshot>>>,
}

pub struct RemoteStage {
    given: Setup,
    link: Link,
    backoff: Duration,
}

enum Link {
    Up { since: Steady, _reader: Task },
    Down { retry: Steady },
}

impl Stage for RemoteStage {
    type Message = ToRemote;
    type Setup = Setup;
    const TICK: ToRemote = ToRemote::Tick;

    async fn start(given: Setup) -> Self {
        given.relay.send(None);
        RemoteStage { given, link: Link::Down { retry: Steady::START }, backoff: FIRST_BACKOFF }
    }

    async fn handle(&mut self, message: ToRemote, now: Now) {
        let is_connected = self.given.relay.last().flatten().is_some();
        match message {
            ToRemote::Tick => {}
            ToRemote::Heard(snapshot) => {
                if !is_connected {
                    tracing::info!("connected");
                }
                self.given.relay.send(Some(snapshot));
            }
            ToRemote::Lost(why) => {
                if matches!(self.link, Link::Up { since, .. } if is_connected && since + STABLE_AFTER <= now.steady)
                {
                    self.backoff = FIRST_BACKOFF;
                }
                tracing::warn!("{why:#}; trying again in {:?}", self.backoff);
                self.link = Link::Down { retry: now.steady + self.backoff };
                self.backoff = (self.backoff * 2).min(LONGEST_BACKOFF);
                self.given.relay.send(None);
            }
        }
    }

    async fn advance(&mut self, now: Now) -> Option<Steady> {
        let Link::Down { retry } = self.link else { return None };
        if now.steady < retry {
            return Some(retry);
        }
        let Setup { command, myself, .. } = self.given.clone();
        let reader = Task::spawn(async move {
            let Err(why) = read(&command, &myself).await;
            myself.send(ToRemote::Lost(why));
        });
        self.link = Link::Up { since: now.steady, _reader: reader };
        None
    }
}

async fn read(command: &CommandLine, stage: &Address<ToRemote>) -> Result<std::convert::Infallible> {
    let mut child = command.command().stdout(Stdio::piped()).spawn().context("cannot run the command")?;
    let mut output = BufReader::new(child.stdout.take().context("the command has no output")?);
    let mut next_snapshot = async || loop {
        let mut line = Vec::new();
        if (&mut output).take(LONGEST_LINE as u64).read_until(b'\n', &mut line).await? == 0 {
            bail!("the command's output ended");
        }
        ensure!(line.len() < LONGEST_LINE, "the command printed a line of over {} MB", LONGEST_LINE >> 20);
        if let Some(snapshot) = snapshot_in(&line) {
            stage.send(ToRemote::Heard(Arc::new(snapshot)));
            return Ok(());
        }
        tokio::time::sleep(LINE_GAP).await;
    };
    tokio::time::timeout(FIRST_SNAPSHOT_WITHIN, next_snapshot())
        .await
        .context("the command printed no snapshot")??;
    loop {
        tokio::time::sleep(LINE_GAP).await;
        next_snapshot().await?;
    }
}
