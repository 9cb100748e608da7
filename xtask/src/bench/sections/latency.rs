//! From a completion on disk to the state on the stream and to the alert, or to the peer's screen.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::bench::Bench;
use crate::bench::home::{Cast, Live, Prose};
use crate::bench::meter::Samples;
use crate::bench::observer::Observer;
use crate::bench::peer::Peer;
use crate::bench::product::Finished;
use crate::bench::report::Report;
use crate::bench::workload::{complete_after_quiet, complete_amid_writes};

const QUIET_ROUNDS: usize = 4;
const BUSY_SAMPLES: usize = 200;
const ALERT_SAMPLES: usize = 60;
const BUSY_TURN: (Duration, Duration) = (Duration::from_millis(300), Duration::from_millis(300));
const PEER_BUSY_SAMPLES: usize = 12;

pub fn latency(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut live = bench.usual(Cast::SIX)?;
    let mut top = bench.peer_for(&live)?.map(|peer| peer.top(&live)).transpose()?;
    let mut monitor = bench.product.monitor(&live)?;

    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    let mut observers = vec![(&mut monitor.stream, &mut ours)];
    let mut rest = Duration::ZERO;
    if let Some(top) = &mut top {
        top.screen.await_listed(live.projects())?;
        observers.push((&mut top.screen, &mut theirs));
        rest = Peer::TICK;
    }
    for _ in 0..QUIET_ROUNDS {
        complete_after_quiet(&mut live, 0..Cast::SIX.count, rest, &mut observers)?;
    }
    ensure!(ours.0.len() == QUIET_ROUNDS * Cast::SIX.count, "yourturn did not show every turn");
    report
        .row("Completion to the stream, after quiet", ours.median()?)
        .peer(theirs.median().ok())
        .at_most(2.0);
    let quiet_counts = (ours.0.len(), theirs.0.len());

    let ours = complete_amid_writes(&mut live, &mut monitor.stream, BUSY_TURN, BUSY_SAMPLES)?;
    // The peer needs turns that outlast its tick, and that end at any point of one.
    let theirs = top.as_mut().map_or(Ok(Samples::default()), |top| {
        complete_amid_writes(&mut live, &mut top.screen, (Peer::TICK, Peer::TICK), PEER_BUSY_SAMPLES)
    })?;
    report.row("The same, in the midst of writes", ours.median()?).peer(theirs.median().ok()).at_most(200.0);
    report.row("The same, p99", ours.percentile(99)?);
    drop(top);
    to_the_alert(bench, &mut live, report)?;
    with_long_answers(bench, &mut live, &mut monitor.stream, report)?;
    report.note(format!(
        "Completions timed, after quiet and amid writes: {} and {} for yourturn, {} and {} for abtop. \
         One counts only if the program was showing the turn as running.",
        quiet_counts.0,
        ours.0.len(),
        quiet_counts.1,
        theirs.0.len(),
    ));
    Ok(())
}

fn to_the_alert(bench: &Bench, live: &mut Live, report: &mut Report) -> Result<()> {
    let (_reader, mut alerts) = bench.product.watch(live.home, Finished::ByAlert)?;
    let mut after_quiet = Samples::default();
    for _ in 0..2 {
        complete_after_quiet(
            live,
            0..Cast::SIX.count,
            Duration::ZERO,
            &mut [(&mut alerts, &mut after_quiet)],
        )?;
    }
    report.row("Completion to the alert, after quiet", after_quiet.median()?).at_most(520.0);
    let amid_writes = complete_amid_writes(live, &mut alerts, BUSY_TURN, ALERT_SAMPLES)?;
    report.row("The same, in the midst of writes", amid_writes.median()?).at_most(520.0);
    Ok(())
}

/// An excerpt is chosen from the whole answer, and searched for secrets.
fn with_long_answers(
    bench: &Bench,
    live: &mut Live,
    stream: &mut Observer,
    report: &mut Report,
) -> Result<()> {
    let mut samples = Samples::default();
    live.prose = Prose::WORDY;
    for _ in 0..2 {
        complete_after_quiet(live, 0..Cast::SIX.count, Duration::ZERO, &mut [(stream, &mut samples)])?;
    }
    let sessions = bench.product.snapshot(live)?.sessions;
    ensure!(sessions.iter().all(|session| session.excerpt.is_some()), "an answer has no excerpt");
    report.row("Completion to the stream, with an excerpt from an answer of 50 KB", samples.median()?);
    Ok(())
}
