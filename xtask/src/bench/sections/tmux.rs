//! A crowd of sessions in real tmux panes, with a client attached.

use std::fs;
use std::os::unix::fs::symlink;
use std::thread::sleep;
use std::time::{Duration, Instant};

use aggregator::State;
use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::footprint::SETTLE;
use crate::agents::{Action, Agent, Traits};
use crate::bench::Bench;
use crate::bench::home::{Cast, Home};
use crate::bench::meter::{Meter, Samples, memory};
use crate::bench::report::Report;
use crate::bench::workload::QUIET;
use crate::e2e::Seated;
use crate::process::wait_until;
use crate::pty::Pty;
use crate::tmux::Tmux;

const SESSIONS: usize = 200;
const AT_PROMPTS: usize = 10;
const SAMPLES: usize = 5;
/// A prompt is looked at less often the longer it has stood.
const PROMPTS_SETTLE: Duration = Duration::from_secs(30);
/// How a terminal notification begins.
const NOTIFICATION: &str = "\x1b]99;";

pub fn tmux(bench: &Bench, report: &mut Report) -> Result<()> {
    let what = |what| format!("{SESSIONS} sessions in tmux, {AT_PROMPTS} at prompts: {what}");
    let live = bench.usual(Cast { count: 0, ..Cast::SIX })?;
    let tmux = start_server(live.home)?;
    let mut seated = (0..SESSIONS).map(|index| seat(&tmux, live.home, index)).collect::<Result<Vec<_>>>()?;
    live.home.write_settings("terminal.notify = 'osc99'")?;
    let monitor = bench.product.monitor(&live)?;
    let setup = format!("'{}' tmux", bench.product.0.display());
    tmux.run(&["run-shell", &setup])?;
    let mut client = Pty::start(tmux.command(&["attach"]), 150, 40)?;

    let mut prompts = Samples::default();
    for (blocked, session) in (1..).zip(&mut seated[..AT_PROMPTS]) {
        sleep(QUIET);
        let began = Instant::now();
        session.does(Action::AsksPermission)?;
        if session.agent.provider.name() == "codex" {
            let pane = format!(":{blocked}");
            tmux.run(&["select-pane", "-t", &pane, "-T", &format!("[ ! ] Action Required | p{blocked}")])?;
        }
        prompts.0.push(
            client.shows("the count", |screen| screen.contains(&format!("{blocked} blocked")))? - began,
        );
    }
    report.row(what("a prompt to the status line"), prompts.median()?);
    report.row("The same, the slowest", prompts.percentile(100)?);

    let mut notifications = Samples::default();
    for session in &mut seated[AT_PROMPTS..][..SAMPLES] {
        sleep(QUIET);
        let count = |client: &mut Pty| client.raw().matches(NOTIFICATION).count();
        let (before, began) = (count(&mut client), Instant::now());
        session.does(Action::Completes)?;
        wait_until("the terminal is notified", || Ok(count(&mut client) > before))?;
        notifications.0.push(began.elapsed());
    }
    report.row(what("a completion to the terminal's notification"), notifications.median()?);

    sleep(SETTLE + PROMPTS_SETTLE);
    let server = tmux.run(&["display", "-p", "#{pid}"])?.parse()?;
    let (ours, theirs) = (Meter::with_children(monitor.process.id())?, Meter::start(server)?);
    sleep(bench.window);
    report.row(what("idle CPU, with the programs that it starts"), ours.share()?).at_most(0.3);
    report.row("The same, of the tmux server", theirs.share()?);
    report.row(what("memory"), memory(&monitor.process)?);
    let sessions = bench.product.snapshot(&live)?.sessions;
    let blocked = sessions.iter().filter(|session| session.state == State::NeedsInput).count();
    ensure!(
        (sessions.len(), blocked) == (SESSIONS, AT_PROMPTS),
        "it lists {}, {blocked} blocked",
        sessions.len()
    );

    drop(monitor);
    for session in &mut seated {
        session.does(Action::Exits)?;
        fs::remove_file(live.home.path().join(&session.agent.transcript))?;
    }
    Ok(())
}

fn start_server(home: &Home) -> Result<Tmux> {
    // Codex is found by its name, and by the lock that it has open.
    fs::create_dir_all(home.path().join(".codex/thread-writer-locks"))?;
    for name in ["claude", "codex"] {
        symlink(which::which("cat")?, home.path().join("run").join(name))?;
    }
    let tmux = Tmux::within(home.path(), home.variables(), "run/tmux", "")?;
    tmux.run(&["new-session", "-d", "cat"])?;
    Ok(tmux)
}

/// A session that is at work, in the window after `index` others.
fn seat(tmux: &Tmux, home: &Home, index: usize) -> Result<Seated> {
    let name = ["claude", "codex"][index % 2];
    let provider = name.parse().map_err(anyhow::Error::msg)?;
    let agent = Agent::new(provider, &format!("p{}", index + 1), Traits::default(), Timestamp::now());
    let lock = if name == "codex" {
        format!("3>>.codex/thread-writer-locks/{}.lock", agent.id)
    } else {
        String::new()
    };
    let (_, pid) = tmux.pane(&["new-window", "-d"], &format!("exec run/{name} {lock}"))?;
    wait_until("the pane's program runs", || {
        Ok(fs::read_to_string(format!("/proc/{pid}/comm"))?.trim() == name)
    })?;
    let mut seated = Seated::with(agent, home.path().to_owned(), pid);
    seated.does(Action::Prompts)?;
    Ok(seated)
}
