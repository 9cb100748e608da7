//! The CPU and memory of a monitor that stays. Both programs are measured over the same seconds.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;

use crate::bench::home::Cast;
use crate::bench::meter::{Meter, memory};
use crate::bench::report::{Figure, Report};
use crate::bench::workload::{RECORDS_PER_SECOND, write_for};
use crate::bench::{Bench, GROWTH};
use crate::process::Process;

/// Starting is over by then.
pub(super) const SETTLE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub cpu: Figure,
    pub memory: Figure,
}

pub fn idle(bench: &Bench, report: &mut Report) -> Result<()> {
    let (long_live, live) = (bench.long(Cast::SIX_UNNAMED)?, bench.usual(Cast::SIX)?);
    let top = bench.peer_for(&live)?.map(|peer| peer.top(&live)).transpose()?;
    let (usual, long) = (bench.product.monitor(&live)?, bench.product.monitor(&long_live)?);
    let peer = top.as_ref().map(|top| &top.process);
    let ([usual, long], peer) = at_rest(bench, [&usual.process, &long.process], peer)?;

    report.row("Idle CPU", usual.cpu).peer(peer.map(|peer| peer.cpu)).share_of_peer(0.03);
    report.row("Memory", usual.memory).peer(peer.map(|peer| peer.memory)).at_most(3.0);
    for (what, long, usual) in [("idle CPU", long.cpu, usual.cpu), ("memory", long.memory, usual.memory)] {
        report.row(format!("{} sessions: {what}", bench.sessions * GROWTH), long);
        report.row(format!("The same, against {}", bench.sessions), long.over(usual)).at_most(1.5);
    }
    Ok(())
}

pub fn load(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut live = bench.usual(Cast::SIX)?;
    let top = bench.peer_for(&live)?.map(|peer| peer.top(&live)).transpose()?;
    let monitor = bench.product.monitor(&live)?;
    sleep(SETTLE);
    let peer = top.as_ref().map(|top| &top.process);
    let ([ours, reader], peer) =
        during([&monitor.process, &monitor.reader], peer, || write_for(&mut live, bench.window))?;

    let what = format!("CPU at {} x {RECORDS_PER_SECOND} records/s", Cast::SIX.count);
    report.row(what, ours.cpu).peer(peer.map(|peer| peer.cpu)).share_of_peer(0.4);
    report.row("The same, of the `watch --json` that is reading", reader.cpu);
    report.row("Memory after that", ours.memory).peer(peer.map(|peer| peer.memory)).at_most(3.0);
    Ok(())
}

pub(super) fn at_rest<const N: usize>(
    bench: &Bench,
    ours: [&Process; N],
    peer: Option<&Process>,
) -> Result<([Footprint; N], Option<Footprint>)> {
    sleep(SETTLE);
    during(ours, peer, || {
        sleep(bench.window);
        Ok(())
    })
}

fn during<const N: usize>(
    ours: [&Process; N],
    peer: Option<&Process>,
    work: impl FnOnce() -> Result<()>,
) -> Result<([Footprint; N], Option<Footprint>)> {
    let processes = || ours.into_iter().chain(peer);
    let meters = processes().map(|process| Meter::start(process.id())).collect::<Result<Vec<_>>>()?;
    work()?;
    let read =
        |(meter, process): (&Meter, _)| Ok(Footprint { cpu: meter.share()?, memory: memory(process)? });
    let footprints = meters.iter().zip(processes()).map(read).collect::<Result<Vec<_>>>()?;
    Ok((std::array::from_fn(|index| footprints[index]), footprints.get(N).copied()))
}
