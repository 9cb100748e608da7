//! Far more sessions and machines than most people have.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::footprint::at_rest;
use super::start::status_of_both;
use super::{RUNS, STATUS};
use crate::bench::Bench;
use crate::bench::home::{Cast, Home};
use crate::bench::meter::{Runs, Samples};
use crate::bench::report::Report;
use crate::bench::workload::complete_after_quiet;

const CROWD: usize = 200;
const REMOTES: usize = 10;

pub fn crowd(bench: &Bench, report: &mut Report) -> Result<()> {
    let what = |what| format!("{CROWD} live sessions: {what}");
    let mut live = bench.usual(Cast { count: CROWD, ..Cast::SIX })?;
    let (ours, theirs) = status_of_both(bench, &live, 3)?;
    report.row(what("`status --json` with no monitor"), ours.wall.median()?).peer(theirs.wall.median().ok());

    let mut monitor = bench.product.monitor(&live)?;
    let runs = Runs::of(RUNS, &mut bench.product.command(live.home, STATUS))?;
    report.row(what("`status --json` with a monitor"), runs.wall.median()?);
    let mut latency = Samples::default();
    complete_after_quiet(&mut live, 0..8, Duration::ZERO, &mut [(&mut monitor.stream, &mut latency)])?;
    report.row(what("completion to the stream"), latency.median()?);

    let top = bench.peer.as_ref().map(|peer| peer.top(&live)).transpose()?;
    let ([ours], peer) = at_rest(bench, [&monitor.process], top.as_ref().map(|top| &top.process))?;
    report.row(what("idle CPU"), ours.cpu).peer(peer.map(|peer| peer.cpu));
    report.row(what("memory"), ours.memory).peer(peer.map(|peer| peer.memory));
    Ok(())
}

/// Each is a `watch --json` on a home of its own, with a pipe in place of SSH. Only this end is counted.
pub fn remotes(bench: &Bench, report: &mut Report) -> Result<()> {
    let what = |what| format!("{REMOTES} remotes of {} sessions: {what}", Cast::SIX.count);
    let homes = (0..REMOTES).map(|_| Home::empty()).collect::<Result<Vec<_>>>()?;
    let (mut far, mut settings) = (Vec::new(), String::new());
    for (number, home) in (1..).zip(&homes) {
        far.push(bench.live(home, Cast { first_project: number * Cast::SIX.count, ..Cast::SIX })?);
        let command =
            json!(["env", format!("HOME={}", home.path().display()), bench.product.0, "watch", "--json"]);
        settings += &format!("[[remote]]\nname = \"box-{number}\"\ncommand = {command}\n");
    }
    let live = bench.usual(Cast::SIX)?;
    live.home.write_settings(&settings)?;
    let mut monitor = bench.product.monitor(&live)?;
    monitor.stream.await_listed(far.iter().flat_map(|live| live.projects()))?;

    let runs = Runs::of(RUNS, &mut bench.product.command(live.home, STATUS))?;
    report.row(what("`status --json` with a monitor"), runs.wall.median()?);
    let mut latency = Samples::default();
    let observers = &mut [(&mut monitor.stream, &mut latency)];
    complete_after_quiet(&mut far[0], 0..Cast::SIX.count, Duration::ZERO, observers)?;
    report.row(what("completion there to the stream here"), latency.median()?);
    let ([ours], _) = at_rest(bench, [&monitor.process], None)?;
    report.row(what("idle CPU"), ours.cpu);
    report.row(what("memory"), ours.memory);
    Ok(())
}
