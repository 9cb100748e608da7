//! One of the system's own sounds for each kind of alert.

use aggregator::State;
use tracing::warn;

use super::system;

#[derive(Clone, Copy)]
pub enum Sound {
    Finished,
    Question,
    Trouble,
}

pub async fn play(kind: State) {
    let sound = match kind {
        State::NeedsInput => Sound::Question,
        State::Failed | State::Stalled => Sound::Trouble,
        State::YourTurn | State::Working | State::Idle => Sound::Finished,
    };
    if let Err(error) = system::play(sound).await {
        warn!(target: "desktop", "cannot play a sound: {error:#}");
    }
}

/// Runs a player to its end. One that waits for a sound server for ever is ended.
#[cfg(unix)]
pub async fn run_player(program: &str, arguments: &[&str]) -> anyhow::Result<()> {
    let mut player = tokio::process::Command::new(program);
    let output = player.args(arguments).kill_on_drop(true).output();
    let status = tokio::time::timeout(std::time::Duration::from_secs(10), output).await??.status;
    anyhow::ensure!(status.success(), "{program}: {status}");
    Ok(())
}
