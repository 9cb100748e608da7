use std::sync::Arc;
use std::time::Duration;

use aggregator::{Board, Snapshot};
use anyhow::Result;
use interprocess::local_socket::tokio::prelude::*;
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use super::{Instance, REFUSAL, Request};
use crate::pipeline::{Event, Monitor};
use crate::surfaces::screen::Screen;

const LONGEST_REQUEST: u64 = 1 << 20;
const REQUEST_WITHIN: Duration = Duration::from_secs(10);
/// The rest after a failure to accept, such as running out of descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Server {
    pub monitor: Monitor,
    pub screen: Screen,
}

impl Server {
    /// Each client has a task of its own, so one that stops reading blocks nobody.
    pub fn listen(self, instance: &Instance) -> Result<()> {
        let listener = instance.listen(self.monitor.folders())?;
        tokio::spawn(async move {
            loop {
                match listener.accept().await {
                    Ok(stream) => drop(tokio::spawn(self.clone().serve(stream))),
                    Err(_) => tokio::time::sleep(ACCEPT_RETRY).await,
                }
            }
        });
        Ok(())
    }

    pub(super) async fn serve(self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let mut stream = BufReader::new(stream);
        if let Err(error) = self.answer(&mut stream).await {
            stream.write_all(format!("{REFUSAL}{error:#}\n").as_bytes()).await.ok();
        }
    }

    async fn answer(&self, stream: &mut BufReader<impl AsyncRead + AsyncWrite + Unpin>) -> Result<()> {
        let mut request = String::new();
        tokio::time::timeout(REQUEST_WITHIN, (&mut *stream).take(LONGEST_REQUEST).read_line(&mut request))
            .await??;
        let monitor = &self.monitor;
        let answer = match serde_json::from_str(&request)? {
            Request::Status { all: false } => line(&Event::Snapshot(monitor.snapshot())),
            Request::Status { all: true } => {
                let hidden = monitor.inspect(|board| board.hidden().to_vec()).await?;
                let mut snapshot = Snapshot::clone(&monitor.snapshot());
                snapshot.sessions.extend(hidden);
                line(&Event::Snapshot(Arc::new(snapshot)))
            }
            Request::Watch => {
                let mut events = monitor.events();
                loop {
                    let event = tokio::select! {
                        event = events.next() => event,
                        _hung_up = stream.fill_buf() => None,
                    };
                    let Some(event) = event else { return Ok(()) };
                    stream.write_all(&line(&event)?).await?;
                }
            }
            Request::Acknowledge(keys) => line(&monitor.acknowledge(keys).await?),
            Request::Pause(duration) => line(&monitor.pause(duration).await?),
            Request::Resume => line(&monitor.resume().await?),
            Request::Explain(session) => line(&monitor.inspect(move |board| board.explain(&session)).await?),
            Request::Health => line(&monitor.inspect(Board::health).await?),
            Request::SecondStart(login) => line(&self.screen.second_start(login)),
            Request::Follow(login) => line(&self.screen.follow(login)),
            Request::CheckDesktop(login) => line(&self.screen.check(login).await),
        };
        Ok(stream.write_all(&answer?).await?)
    }
}

fn line(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}
