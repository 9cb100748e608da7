//! Each command against a running monitor, from its start to its exit.

use std::io;
use std::thread::sleep;
use std::time::Instant;

use anyhow::{Context, Result};

use super::{RUNS, STATUS};
use crate::agents::Action;
use crate::bench::Bench;
use crate::bench::home::Cast;
use crate::bench::meter::{Runs, Samples};
use crate::bench::observer::{Shown, stamp};
use crate::bench::report::Report;
use crate::bench::workload::QUIET;
use crate::process::{Process, wait_until};

/// A session that starts out finished.
const FINISHED: usize = 1;

pub fn commands(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut live = bench.usual(Cast::SIX)?;
    let mut monitor = bench.product.monitor(&live)?;
    let (home, project) = (live.home, live.sessions[FINISHED].project.clone());
    // `wait` returns at once only for a handoff that has stood for a while.
    sleep(QUIET);
    for arguments in [
        &["status"],
        STATUS,
        &["status", "--all"],
        &["status", "--format", "waybar"],
        &["status", "--format", "tmux"],
        &["why", &project],
        &["wait", "--timeout", "10s"],
        &["open", "--dry-run"],
        &["pause"],
        &["resume"],
        &["doctor"],
        &["logs"],
        &["config"],
    ] {
        let runs = Runs::of(RUNS, &mut bench.product.command(home, arguments))?;
        let words = arguments.join(" ").replace(&project, "SESSION");
        report.row(format!("With a monitor: `{words}`"), runs.wall.median()?);
    }

    let first_line = || {
        let (events, stdout) = io::pipe()?;
        let (chunks, began) = (stamp(events), Instant::now());
        let _watch = Process::spawn(bench.product.command(home, &["watch", "--json"]).stdout(stdout))?;
        Ok(chunks.recv().context("`watch` printed nothing")?.0 - began)
    };
    report.row(
        "With a monitor: `watch --json`, to its first line",
        Samples::collect(RUNS, first_line)?.median()?,
    );

    // Each run gets a new handoff, or it would have nothing to do.
    let mut acknowledgements = Runs::default();
    for _ in 0..RUNS {
        for action in [Action::Prompts, Action::Completes] {
            live.play(FINISHED, action)?;
            let is_working = action == Action::Prompts;
            wait_until("the turn is shown", || {
                Ok((monitor.stream.shown(&project)? == Some(Shown::Working)) == is_working)
            })?;
        }
        acknowledgements.add(&mut bench.product.command(home, &["ack", &project]))?;
    }
    report.row("With a monitor: `ack SESSION`", acknowledgements.wall.median()?);
    let history = Runs::of(RUNS, &mut bench.product.command(home, &["history"]))?;
    report.row("With a monitor: `history`", history.wall.median()?);
    Ok(())
}
