//! What the live sessions do while they are measured.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::home::Live;
use super::meter::Samples;
use super::observer::{Observer, Shown};
use crate::agents::Action;
use crate::process::wait_until;

pub const RECORDS_PER_SECOND: u32 = 20;

/// Longer than any throttle lasts, and than a handoff takes to be confirmed.
pub const QUIET: Duration = Duration::from_millis(600);

/// By then the watcher has its whole burst of quick looks back.
pub const RESTED: Duration = Duration::from_millis(1500);

/// A completion that is not shown by then is taken to be lost.
const PATIENCE: Duration = Duration::from_secs(15);

/// These sessions begin a turn, and after a rest complete it one by one, each in silence. Every observer
/// times the same completions.
pub fn complete_after_quiet(
    live: &mut Live,
    sessions: std::ops::Range<usize>,
    rest: Duration,
    observers: &mut [(&mut Observer, &mut Samples)],
) -> Result<()> {
    sessions.clone().try_for_each(|index| live.begin_turn(index))?;
    sleep(rest);
    let mut completions = Vec::new();
    for index in sessions {
        sleep(QUIET + jitter(QUIET / 3));
        completions.push((live.sessions[index].project.clone(), live.play(index, Action::Completes)?));
    }
    // Decoding would compete with the last completion for the processor.
    sleep(QUIET / 3);
    for (observer, samples) in observers {
        for (project, written) in &completions {
            wait_until("a completion is shown", || {
                let Some(Shown::FinishedSince(at)) = observer.shown(project)? else { return Ok(false) };
                // A program that never showed the turn has no latency for its end.
                samples.0.extend(at.checked_duration_since(*written));
                Ok(true)
            })?;
        }
    }
    Ok(())
}

/// Every session writes, and completes a turn whenever that has lasted for `shortest` and a random part of
/// `spread`. It begins the next as soon as the completion is shown.
pub fn complete_amid_writes(
    live: &mut Live,
    observer: &mut Observer,
    (shortest, spread): (Duration, Duration),
    count: usize,
) -> Result<Samples> {
    enum Phase {
        WritingUntil(Instant),
        CompletedAt(Instant),
    }
    let new_turn = || Phase::WritingUntil(Instant::now() + shortest + jitter(spread));
    let mut phases: Vec<_> = live.sessions.iter().map(|_| new_turn()).collect();
    let (mut samples, mut progressed) = (Samples::default(), Instant::now());
    take_turns(live, |live, index| {
        match (&phases[index], observer.shown(&live.sessions[index].project)?) {
            (&Phase::CompletedAt(written), Some(Shown::FinishedSince(at))) => {
                if let Some(latency) = at.checked_duration_since(written) {
                    samples.0.push(latency);
                    progressed = at;
                }
                live.begin_turn(index)?;
                phases[index] = new_turn();
            }
            (Phase::CompletedAt(written), _) => {
                ensure!(written.elapsed() < PATIENCE, "a completion was lost")
            }
            (&Phase::WritingUntil(end), _) if Instant::now() >= end && live.may_complete(index) => {
                phases[index] = Phase::CompletedAt(live.play(index, Action::Completes)?);
            }
            (Phase::WritingUntil(_), _) => live.write_record(index)?,
        }
        ensure!(progressed.elapsed() < PATIENCE, "no turn is shown");
        Ok(samples.0.len() < count)
    })?;
    Ok(samples)
}

/// Every session writes, in one long turn.
pub fn write_for(live: &mut Live, duration: Duration) -> Result<()> {
    let began = Instant::now();
    take_turns(live, |live, index| live.write_record(index).map(|()| began.elapsed() < duration))
}

/// Gives each session its steps a second, until one returns false. They are out of step with each other,
/// and with any timer.
fn take_turns(live: &mut Live, mut step: impl FnMut(&mut Live, usize) -> Result<bool>) -> Result<()> {
    let count = live.sessions.len();
    (0..count).try_for_each(|index| live.begin_turn(index))?;
    let (gap, mut due) = (Duration::from_secs(1) / RECORDS_PER_SECOND / count as u32, Instant::now());
    for index in (0..count).cycle() {
        due += gap;
        sleep((due + jitter(gap)).saturating_duration_since(Instant::now()));
        if !step(live, index)? {
            break;
        }
    }
    Ok(())
}

fn jitter(longest: Duration) -> Duration {
    longest.mul_f64(fastrand::f64())
}
