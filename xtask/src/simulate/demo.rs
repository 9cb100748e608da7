//! Plays a scenario in real time beside the real program, tray and all.

use std::env;
use std::process::Command;
use std::time::{Duration, Instant};

use adapters::Provider;
use anyhow::Result;
use jiff::Timestamp;

use super::play::Cast;
use super::run::time;
use super::scenario::{Scenario, Step};
use crate::agents::RealStage;
use crate::project::Build;

/// Long enough to look at, and short enough to sit through.
const LONGEST_GAP: Duration = Duration::from_secs(8);
const WARM_UP: Duration = Duration::from_secs(2);

/// You play the user, so only what the agents do is played, and nothing is checked.
pub fn play(scenario: &Scenario) -> Result<()> {
    let home = tempfile::tempdir()?;
    let mut command = Command::new(Build::Debug.make()?);
    command
        .env("HOME", home.path())
        .env("USERPROFILE", home.path())
        .env_remove("XDG_CONFIG_HOME")
        .env_remove("XDG_STATE_HOME");
    for provider in Provider::ALL {
        command.env_remove(provider.root().variable);
    }
    // X11 looks for its key in the home.
    let key = env::var_os("XAUTHORITY").or_else(|| Some(env::home_dir()?.join(".Xauthority").into()));
    let mut monitor = command.envs(key.map(|key| ("XAUTHORITY", key))).spawn()?;
    let played = act(scenario, RealStage::new(home.path()));
    monitor.kill()?;
    monitor.wait()?;
    played
}

fn act(scenario: &Scenario, mut stage: RealStage) -> Result<()> {
    let mut cast = Cast::new(scenario, Timestamp::now());
    let (mut due, mut last) = (Instant::now() + WARM_UP, Duration::ZERO);
    for (at, step) in &scenario.steps {
        due += (*at - last).min(LONGEST_GAP);
        last = *at;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        if let Step::Agent { name, action, text } = step {
            println!("{:<9}{name} {action} {text}", time(*at));
        }
        cast.take(step, &mut stage)?;
    }
    std::thread::sleep(LONGEST_GAP);
    Ok(())
}
