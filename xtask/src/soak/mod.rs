//! `cargo xtask soak`: a crowd of sessions for a long time, with every alert accounted for.

mod audit;
mod crowd;
mod gauge;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use self::audit::Counts;
use self::crowd::{Crowd, Pace};
use self::gauge::Gauge;
use crate::home::Home;
use crate::process::Descriptors;
use crate::project::Build;
use crate::simulate::run::{Run, simulate, time};

const MONDAY: Timestamp = Timestamp::constant(1_799_053_200, 0);

#[derive(clap::Args)]
pub struct Options {
    /// How long the sessions run on the virtual clock. 0s leaves this out
    #[arg(long, default_value = "7d", value_parser = humantime::parse_duration)]
    simulated: Duration,
    /// How many those are
    #[arg(long, default_value_t = 200)]
    sessions: usize,
    /// How long 20 sessions run beside the real program. 0s leaves this out
    #[arg(long, default_value = "10m", value_parser = humantime::parse_duration)]
    real: Duration,
    /// Test this program instead of a fresh debug build
    #[arg(long)]
    program: Option<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(Options { simulated, sessions, real, program, seed }: Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the soak takes its readings from Linux's /proc");
    if !simulated.is_zero() {
        println!("{sessions} sessions for a simulated {}", time(simulated));
        simulate(MONDAY, async |run| in_simulator(run, sessions, simulated, seed).await)?;
    }
    if !real.is_zero() {
        let program = Build::Debug.unless(program)?;
        println!("20 sessions for a real {}", time(real));
        beside_program(&program, real, seed)?;
    }
    Ok(())
}

/// The actors run in this process, so the readings are of it.
async fn in_simulator(run: &mut Run, sessions: usize, length: Duration, seed: u64) -> Result<()> {
    run.start_monitor().await?;
    // The longest rests outlast a handoff, so some alerts expire.
    let step = Duration::from_secs(5)..Duration::from_secs(40);
    let pace = Pace { rest: step.start..Duration::from_hours(5), step };
    let mut crowd = Crowd::new(sessions, pace, seed, &mut run.machine)?;
    let mut gauge = Gauge::new(process::id(), length);
    while crowd.due() < length {
        gauge.read_if_due(play_next(run, &mut crowd).await?)?;
    }
    wind_up(run, &mut crowd, length).await?;
    conclude(&crowd.audit.counts, &gauge)
}

/// Returns the time of the move.
async fn play_next(run: &mut Run, crowd: &mut Crowd) -> Result<Duration> {
    let now = crowd.due();
    listen_until(run, crowd, now).await?;
    if let Some((_, key)) = crowd.play(&mut run.machine, now).with_context(|| format!("at {}", time(now)))? {
        run.monitor()?.acknowledge(vec![key]).await?;
    }
    Ok(now)
}

async fn listen_until(run: &Run, crowd: &mut Crowd, end: Duration) -> Result<()> {
    run.until(end).await;
    let mut timeline = run.take_timeline().into_iter();
    timeline
        .try_for_each(|(at, event)| crowd.audit.hear(&event, at).with_context(|| format!("at {}", time(at))))
}

async fn wind_up(run: &mut Run, crowd: &mut Crowd, now: Duration) -> Result<()> {
    let (seen, end) = (now + crowd.audit.patience, now + crowd.audit.patience * 2);
    listen_until(run, crowd, seen).await?;
    crowd.leave(&mut run.machine, seen)?;
    listen_until(run, crowd, end).await?;
    ensure!(run.monitor()?.view().borrow().alerts.is_empty(), "an alert is stuck on the screen");
    crowd.audit.check_overdue(end)
}

fn beside_program(program: &Path, length: Duration, seed: u64) -> Result<()> {
    let mut home = Home::with_every_agent(program)?;
    let mut monitor = home.start()?;
    let step = Duration::from_secs(5)..Duration::from_secs(8);
    let pace = Pace { rest: step.start..Duration::from_secs(20), step };
    let mut crowd = Crowd::new(20, pace, seed, &mut home.stage)?;
    let pid = monitor.process.id();
    let (mut gauge, began) = (Gauge::new(pid, length), Instant::now());
    let mut listen_for = |crowd: &mut Crowd, wait: Duration| {
        thread::sleep(wait);
        let now = began.elapsed();
        monitor.stream.read()?.iter().try_for_each(|event| crowd.audit.hear(event, now)).map(|()| now)
    };
    while crowd.due() < length {
        let wait = crowd.due().saturating_sub(began.elapsed());
        let now = listen_for(&mut crowd, wait)?;
        gauge.read_if_due(now)?;
        if let Some((session, _)) = crowd.play(&mut home.stage, now)? {
            home.run(&["ack", &session])?;
        }
    }
    let patience = crowd.audit.patience;
    let now = listen_for(&mut crowd, patience)?;
    let awaited = Descriptors::of(pid)?.of_processes;
    crowd.leave(&mut home.stage, now)?;
    let now = listen_for(&mut crowd, patience)?;
    crowd.audit.check_overdue(now)?;
    home.ensure_running(&mut monitor.process)?;
    conclude(&crowd.audit.counts, &gauge)?;
    let left = Descriptors::of(pid)?.of_processes;
    println!("  awaited processes: {awaited} before the sessions closed, {left} after");
    ensure!(left == 0, "the monitor still awaits processes that have ended");
    Ok(())
}

fn conclude(counts: &Counts, gauge: &Gauge) -> Result<()> {
    println!("  {counts}");
    ensure!(
        counts.alerts > 0 && [counts.handoffs, counts.retractions] == [counts.alerts; 2],
        "the counts differ"
    );
    gauge.ensure_flat()
}
