//! What it costs to find the sessions, with nothing to go on.

use std::path::Path;
use std::thread::sleep;
use std::time::Instant;
use std::{fs, io};

use anyhow::Result;

use super::{RUNS, STATUS};
use crate::bench::home::{Cast, KB, Live, MB};
use crate::bench::meter::{self, Runs, Samples};
use crate::bench::report::{Figure, Report};
use crate::bench::workload::QUIET;
use crate::bench::{Bench, GROWTH};

pub fn start(bench: &Bench, report: &mut Report) -> Result<()> {
    let live = bench.usual(Cast::SIX)?;
    let (ours, theirs) = status_of_both(bench, &live, RUNS)?;
    let usual = ours.wall.median()?;
    report.row("`status --json` with no monitor", usual).peer(theirs.wall.median().ok()).share_of_peer(0.3);
    report.row("The same, CPU time", ours.cpu.median()?).peer(theirs.cpu.median().ok());
    report.row("The floor: a bare walk that stats the same files, on one thread", floor(&live)?);
    drop(live);

    let (live, sessions) = (bench.long(Cast::SIX_UNNAMED)?, bench.sessions * GROWTH);
    bench.product.snapshot(&live)?;
    let long = Runs::of(RUNS, &mut bench.product.command(live.home, STATUS))?.wall.median()?;
    report.row(format!("{sessions} sessions: `status --json` with no monitor"), long);
    report.row(format!("The same, against {}", bench.sessions), long.over(usual)).at_most(GROWTH as f64);
    report.row(format!("{sessions} sessions: the floor"), floor(&live)?);
    Ok(())
}

pub fn large(bench: &Bench, report: &mut Report) -> Result<()> {
    let cpu_to_start = |size| {
        let live = bench.usual(Cast { count: 2, size: Some(size), ..Cast::SIX })?;
        let ours = Samples::collect(5, || {
            let monitor = bench.product.monitor(&live)?;
            // Work that is put off until after the first snapshot counts too.
            sleep(QUIET);
            meter::cpu(monitor.process.id())
        })?;
        let (_, theirs) = status_of_both(bench, &live, 3)?;
        anyhow::Ok((ours.median()?, theirs.cpu.median().ok()))
    };
    let (small, large) = (cpu_to_start(300 * KB)?, cpu_to_start(100 * MB)?);
    report.row("Two live 300 KB transcripts: CPU time to start", small.0).peer(small.1);
    report.row("Two live 100 MB transcripts: CPU time to start", large.0).peer(large.1);
    let theirs = large.1.zip(small.1).map(|(large, small)| large.over(small));
    report.row("The same, against 300 KB", large.0.over(small.0)).peer(theirs).at_most(1.5);
    Ok(())
}

/// The two take turns, so that the machine's moods fall on both. Each is checked first, which warms it up.
pub(super) fn status_of_both(bench: &Bench, live: &Live, count: usize) -> Result<(Runs, Runs)> {
    bench.product.snapshot(live)?;
    let peer = bench.peer_for(live)?;
    let (mut ours, mut theirs) = (Runs::default(), Runs::default());
    for _ in 0..count {
        ours.add(&mut bench.product.command(live.home, STATUS))?;
        peer.map_or(Ok(()), |peer| theirs.add(&mut peer.status(live.home)))?;
    }
    Ok((ours, theirs))
}

/// It runs in this process, so it does not pay for starting one.
fn floor(live: &Live) -> Result<Figure> {
    fn walk(folder: &Path, depth: usize) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                entry.metadata()?;
            } else if depth > 0 {
                walk(&entry.path(), depth - 1)?;
            }
        }
        Ok(())
    }
    let time = || {
        let began = Instant::now();
        walk(&live.home.path().join(".claude/projects"), 1)?;
        walk(&live.home.path().join(".codex/sessions"), 3)?;
        Ok(began.elapsed())
    };
    Samples::collect(RUNS, time)?.median()
}
