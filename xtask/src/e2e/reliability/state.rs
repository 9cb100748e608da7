//! The program's own state, lock and socket.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io, thread};

use aggregator::State;
use anyhow::{Result, ensure};
use yourturn::pipeline::Event;
use yourturn::storage::files;

use super::{end, ensure_alerts_work, ensure_has, expect_problem, finish_turn, reply, start_in_namespace};
use crate::agents::Action;
use crate::desktop::Desktop;
use crate::home::{Home, Resident};
use crate::process::{Process, wait_until};

/// Each round kills the monitor somewhere between a completion, its alert and its acknowledgement.
pub(super) fn killed(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure("alerts.confirm = '10ms'")?;
    let (mut random, mut alerted, mut confirmed) = (fastrand::Rng::with_seed(1), BTreeSet::new(), Vec::new());
    for round in 0..16 {
        let mut monitor = home.start()?;
        let snapshot = home.snapshot()?;
        ensure!(snapshot.problems.is_empty(), "round {round}: {:?}", snapshot.problems);
        let is_kept =
            |id: &String| snapshot.sessions.iter().any(|row| row.id.as_str() == id && row.acknowledged);
        ensure!(confirmed.iter().all(is_kept), "round {round}: an acknowledgement is lost");
        let mut agent = home.working(["claude", "codex"][round % 2], "shop")?;
        home.play(&mut agent, Action::Completes)?;
        let mut ack = home.script(&format!("$0 wait {0} --timeout 9s >/dev/null; $0 ack {0}", agent.id));
        let ack = ack.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        thread::sleep(Duration::from_millis(random.u64(..8 << (round / 3))));
        end(&home, &mut monitor, "KILL")?;
        confirmed.extend(ack.wait_with_output()?.stdout.starts_with(b"Acknowledged").then_some(agent.id));
        for event in monitor.stream.read()? {
            if let Event::Alert(alert) = event {
                ensure!(alerted.insert(alert.key), "round {round}: an alert is repeated");
            }
        }
    }
    ensure!(!alerted.is_empty() && !confirmed.is_empty(), "every kill came too soon to show anything");
    Ok(())
}

/// The commands have another runtime folder than the monitor here, as over SSH.
pub(super) fn killed_with_a_panel(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut home = Home::on(&desktop, program)?;
    home.variables.insert("XDG_RUNTIME_DIR".into(), home.scratch.path().into());
    home.configure("desktop.surface = 'panel'")?;
    let mut monitor = home.start_with(desktop.command(program))?;
    let mut agent = home.working("claude", "shop")?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    desktop.expect(true, 0)?;
    end(&home, &mut monitor, "KILL")?;
    desktop.expect(false, 0)
}

pub(super) fn corrupt(program: &Path) -> Result<()> {
    let (mut home, torn) = (Home::new(program)?, r#"{"version":1,"ackn"#);
    let file = home.folders().state_file();
    files::write_atomically(&file, torn.as_bytes())?;
    let mut monitor = home.start()?;
    expect_problem(&home, Some("corrupt"))?;
    ensure_has(&home.run(&["status"])?, &["state.json.corrupt"])?;
    ensure!(fs::read_to_string(file.with_extension("json.corrupt"))? == torn, "it is not kept");
    ensure_alerts_work(&mut home, &mut monitor.stream)?;
    ensure!(!file.exists(), "the state was written although it has not changed");
    home.run(&["pause"])?;
    ensure_has(&fs::read_to_string(&file)?, &[r#""version":1"#])?;
    expect_problem(&home, None)
}

pub(super) fn newer(program: &Path) -> Result<()> {
    let (mut home, newer) = (Home::new(program)?, r#"{"version":99,"acknowledged":[]}"#);
    let file = home.folders().state_file();
    files::write_atomically(&file, newer.as_bytes())?;
    let mut monitor = home.start()?;
    expect_problem(&home, Some("newer"))?;
    ensure_ack_is_unconfirmed(&mut home, &mut monitor, "newer")?;
    ensure!(fs::read_to_string(&file)? == newer, "it was overwritten");
    Ok(())
}

/// The state and the logs are on a full file system that only the monitor sees.
pub(super) fn full_disk(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let fill = "mkdir -p .local; mount -t tmpfs -o size=64k tmpfs .local; ! cat /dev/zero >.local/fill";
    let mut monitor = start_in_namespace(&home, fill)?;
    ensure_ack_is_unconfirmed(&mut home, &mut monitor, "No space left")?;
    expect_problem(&home, Some("will not survive a restart"))?;
    let disk = format!("/proc/{}/cwd/.local", monitor.process.id());
    fs::remove_file(format!("{disk}/fill"))?;
    expect_problem(&home, None)?;
    home.sh(&format!("test -s {disk}/state/yourturn/state.json")).map(drop)
}

/// Alerts come and go as ever, but `ack` says that it could not store.
fn ensure_ack_is_unconfirmed(home: &mut Home, monitor: &mut Resident, reason: &str) -> Result<()> {
    let [mut agent, _] = ensure_alerts_work(home, &mut monitor.stream)?;
    finish_turn(home, &mut monitor.stream, &mut agent)?;
    ensure_has(&home.refusal(&["ack", "--all"])?, &[reason])?;
    monitor.stream.expect(&agent, &["retracts acknowledged"])
}

pub(super) fn starts_at_once(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let start = |_| Process::spawn(home.yourturn(&[]).stdout(Stdio::null()).stderr(Stdio::null()));
    let mut starts = (0..6).map(start).collect::<Result<Vec<_>>>()?;
    wait_until("all but one have ended", || {
        let statuses = starts.iter_mut().map(Process::exit_status).collect::<Result<Vec<_>>>()?;
        ensure!(statuses.iter().flatten().all(|status| status.success()), "they ended with {statuses:?}");
        Ok(statuses.iter().flatten().count() == 5)
    })?;
    ensure_has(&home.run(&[])?, &["already running"])?;
    ensure!(home.run(&["logs"])?.matches(" starts").count() == 1, "more than one monitor started");
    let mut stream = home.watch()?;
    ensure_alerts_work(&mut home, &mut stream).map(drop)
}

pub(super) fn stale_socket(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    end(&home, &mut home.start()?, "KILL")?;
    home.sh("test -S $XDG_RUNTIME_DIR/yourturn/*.sock")?;
    ensure!(!home.has_monitor()?, "a dead monitor is taken for a live one");
    home.snapshot()?;
    let mut monitor = home.start()?;
    ensure_alerts_work(&mut home, &mut monitor.stream).map(drop)
}

pub(super) fn deaf_client(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let mut monitor = home.start()?;
    let (_never_read, pipe) = io::pipe()?;
    let _deaf = Process::spawn(home.yourturn(&["watch", "--json"]).stdout(pipe))?;
    // A long folder makes each snapshot large, so a few fill every buffer on the way.
    let mut agent = home.working("claude", "shop")?;
    agent.move_to(&home.path(""), format!("/{}/shop", "x".repeat(100_000)).as_ref())?;
    while fs::metadata(&monitor.stream.file)?.len() < 2 << 20 {
        for (action, state) in [(Action::IsInterrupted, State::Idle), (Action::Prompts, State::Working)] {
            home.play(&mut agent, action)?;
            home.expect_state(&agent, state)?;
        }
    }
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    reply(&mut home, &mut monitor.stream, &mut agent)
}

pub(super) fn two_homes(program: &Path) -> Result<()> {
    let (mut first, mut second) = (Home::new(program)?, Home::new(program)?);
    second.variables.insert("XDG_RUNTIME_DIR".into(), first.scratch.path().into());
    let mut first_monitor = first.start()?;
    ensure!(!second.has_monitor()?, "the second home has the first one's monitor");
    let mut second_monitor = second.start()?;
    ensure_alerts_work(&mut first, &mut first_monitor.stream)?;
    first.run(&["pause"])?;
    ensure!(second.snapshot()?.sessions.is_empty(), "the second home shows the first one's sessions");
    ensure_alerts_work(&mut second, &mut second_monitor.stream).map(drop)
}
