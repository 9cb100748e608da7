use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use aggregator::{Key, Snapshot};
use anyhow::Result;
use notifier::{Retraction, Why};

use crate::app::control::{Client, Lines, Request};
use crate::pipeline::Event;

/// Gives a monitor that is being restarted the time to come back.
const RECONNECT_AFTER: Duration = Duration::from_millis(300);

/// The event stream, which carries on by itself if the monitor quits.
pub(super) struct Feed {
    client: Client,
    lines: Option<Lines>,
    /// The alerts that were passed on and not yet retracted.
    standing: BTreeSet<Key>,
}

impl Feed {
    pub(super) fn new(client: Client) -> Feed {
        Feed { client, lines: None, standing: BTreeSet::new() }
    }

    /// For other requests to whoever serves the stream.
    pub(super) fn client(&mut self) -> &mut Client {
        &mut self.client
    }

    pub(super) async fn snapshot(&mut self) -> Result<Arc<Snapshot>> {
        loop {
            if let Event::Snapshot(snapshot) = serde_json::from_str(&self.line().await?)? {
                return Ok(snapshot);
            }
        }
    }

    pub(super) async fn line(&mut self) -> Result<String> {
        loop {
            let Some(lines) = &mut self.lines else {
                // Whoever takes over never raised these, and so would never retract them.
                if let Some(key) = self.standing.pop_first() {
                    return Ok(serde_json::to_string(&Event::Retract(Retraction { key, why: Why::Ended }))?);
                }
                self.lines = Some(self.client.send(Request::Watch).await?);
                continue;
            };
            let Some(line) = lines.next().await else {
                self.lines = None;
                tokio::time::sleep(RECONNECT_AFTER).await;
                continue;
            };
            // Snapshots are large and frequent, so they are passed on unread.
            if !line.starts_with(r#"{"event":"snapshot""#) {
                match serde_json::from_str(&line)? {
                    Event::Alert(alert) => self.standing.insert(alert.key),
                    Event::Retract(retraction) => self.standing.remove(&retraction.key),
                    Event::Snapshot(_) => false,
                };
            }
            return Ok(line);
        }
    }
}
