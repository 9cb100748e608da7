//! Plays a scenario in real time beside the real program, tray and all.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::play::Cast;
use super::run::time;
use super::scenario::{Scenario, Step};
use crate::home::Home;
use crate::project::Build;

/// Long enough to look at, and short enough to sit through.
const LONGEST_GAP: Duration = Duration::from_secs(8);

/// You play the user, so only what the agents do is played, and nothing is checked.
pub fn play(scenario: &Scenario) -> Result<()> {
    let mut home = Home::on_this_desktop(&Build::Debug.make()?)?;
    let _monitor = home.start()?;
    let mut cast = Cast::new(scenario, Timestamp::now());
    let (mut due, mut last) = (Instant::now(), Duration::ZERO);
    for (at, step) in &scenario.steps {
        due += (*at - last).min(LONGEST_GAP);
        last = *at;
        thread::sleep(due.saturating_duration_since(Instant::now()));
        if let Step::Agent { name, action, text } = step {
            println!("{:<9}{name} {action} {text}", time(*at));
        }
        cast.take(step, &mut home.stage)?;
    }
    thread::sleep(LONGEST_GAP);
    Ok(())
}
