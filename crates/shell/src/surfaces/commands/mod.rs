//! Runs the user's `on_alert` and `on_retract` commands.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;

use crate::pipeline::{Event, Monitor};
use crate::storage::settings::CommandLine;

/// Commands run side by side, so a slow one holds up no other until this many are slow.
const MOST_AT_ONCE: usize = 32;

pub async fn run(monitor: Monitor, stop: impl Future<Output = ()>) {
    tokio::select! { () = follow(monitor) => {}, () = stop => {} }
}

async fn follow(monitor: Monitor) {
    let (mut events, places) = (monitor.events(), Arc::new(Semaphore::new(MOST_AT_ONCE)));
    loop {
        let Some(event) = events.next().await else {
            tracing::warn!("the commands fell behind, and missed some events");
            continue;
        };
        let settings = monitor.view().borrow().settings.clone();
        let (name, command) = match event {
            Event::Alert(_) => ("on_alert", &settings.commands.on_alert),
            Event::Retract(_) => ("on_retract", &settings.commands.on_retract),
            Event::Snapshot(_) => continue,
        };
        let Some(command) = command.clone() else { continue };
        let (place, limit) = (places.clone().acquire_owned().await, settings.commands.timeout);
        tokio::spawn(async move {
            if let Err(error) = run_one(&command, &event, limit).await {
                tracing::warn!("{name}: {error:#}");
            }
            drop(place);
        });
    }
}

async fn run_one(command: &CommandLine, event: &Event, limit: Duration) -> Result<()> {
    let mut command = command.command();
    let mut child = command.stdin(Stdio::piped()).spawn().context("cannot run the command")?;
    let json = serde_json::to_string(event)? + "\n";
    let finished = tokio::time::timeout(limit, async {
        if let Some(mut input) = child.stdin.take() {
            // It need not read its input.
            input.write_all(json.as_bytes()).await.ok();
        }
        child.wait().await
    });
    let finished = finished.await;
    // Dropping the child would end only the shell, and not what that started.
    #[cfg(unix)]
    if let Some(group) = child.id().and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
        rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
    }
    let status = finished.context("ended at its time limit")??;
    ensure!(status.success(), "failed with {status}");
    Ok(())
}
