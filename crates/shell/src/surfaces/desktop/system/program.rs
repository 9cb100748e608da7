//! The system's own small programs, such as a sound player.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::process::Command;
use tokio::time::timeout;

use crate::system::children::detached;

/// Runs `program` to its end and returns what it printed. One that waits for a server for ever is ended.
pub async fn run(program: &str, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::from(detached(program));
    let output = command.args(arguments).stdout(Stdio::piped()).kill_on_drop(true).output();
    let output = timeout(Duration::from_secs(10), output).await??;
    ensure!(output.status.success(), "{program}: {}", output.status);
    Ok(output.stdout)
}
