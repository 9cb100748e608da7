//! `yourturn pick` in a terminal, with a monitor and 200 live sessions.

use std::time::Instant;

use anyhow::Result;

use super::RUNS;
use crate::bench::Bench;
use crate::bench::home::Cast;
use crate::bench::meter::Samples;
use crate::bench::report::Report;
use crate::pty::Pty;

const SESSIONS: usize = 200;
/// The end of a frame's last line.
const DRAWN: &str = "esc quit";

pub fn picker(bench: &Bench, report: &mut Report) -> Result<()> {
    let what = |what| format!("The picker with {SESSIONS} sessions: {what}");
    let live = bench.usual(Cast { count: SESSIONS, ..Cast::SIX })?;
    let _monitor = bench.product.monitor(&live)?;
    let open = || {
        let command = bench.product.command(live.home, &["pick"]);
        let began = Instant::now();
        let mut terminal = Pty::start(command, 120, 40)?;
        let took = terminal.shows("a frame", |screen| screen.contains(DRAWN))? - began;
        anyhow::Ok((terminal, took))
    };
    report
        .row(what("from its start to the first frame"), Samples::collect(RUNS, || Ok(open()?.1))?.median()?)
        .at_most(30.0);

    // Each of these keys filters every row again, and changes the frame.
    let ((mut terminal, _), mut keys) = (open()?, Samples::default());
    for (key, prompt) in [("e", "> e "), ("\x7f", "> type to filter")].into_iter().cycle().take(2 * RUNS) {
        let began = Instant::now();
        terminal.press(key)?;
        keys.0.push(terminal.shows(prompt, |screen| screen.starts_with(prompt))? - began);
    }
    report.row(what("from a key to its frame"), keys.median()?).at_most(10.0);
    Ok(())
}
