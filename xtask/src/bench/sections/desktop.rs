//! The tray, its menu and the windows, on a private desktop.

use std::io::{self, Write};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notifier::Alert;
use serde_json::{Value, json};

use super::footprint::SETTLE;
use crate::agents::Action;
use crate::bench::Bench;
use crate::bench::home::{Cast, Live};
use crate::bench::meter::{Samples, memory};
use crate::bench::observer::stamp;
use crate::bench::report::{Figure, Report};
use crate::bench::workload::{QUIET, RESTED};
use crate::desktop::{Desktop, Icon};
use crate::process::{Process, wait_until};

const SAMPLES: usize = 9;
const PATIENCE: Duration = Duration::from_secs(30);

pub fn desktop(bench: &Bench, report: &mut Report) -> Result<()> {
    let desktop = match Desktop::start() {
        Ok(desktop) => desktop,
        Err(error) => {
            report.note(format!("The tray, the menu and the windows were skipped: {error:#}"));
            return Ok(());
        }
    };
    let mut live = bench.usual(Cast::SIX)?;
    let mut command = desktop.command(&bench.product.0);
    command.env("HOME", live.home.path()).env("XDG_RUNTIME_DIR", live.home.path().join("run"));
    let monitor = bench.product.monitor_from(command, &live)?;
    let icon = Icon::of(&monitor.process, &desktop);
    wait_until("the icon is up", || Ok(icon.is_in_tray()))?;
    sleep(SETTLE);
    report.row("Memory with the tray", memory(&monitor.process)?).at_most(3.0);

    for (surface, banners) in [("panel", 0), ("banner", 1)] {
        live.home.write_settings(&format!("desktop.surface = \"{surface}\"\n"))?;
        live.begin_turn(0)?;
        sleep(QUIET);
        live.play(0, Action::Completes)?;
        desktop.expect(banners == 0, banners)?;
        live.begin_turn(0)?;
        desktop.expect(false, 0)?;
        sleep(SETTLE);
        let what = if banners == 0 { "after an alert in the panel" } else { "after another as a banner" };
        report.row(format!("The same, {what}"), memory(&monitor.process)?).at_most(3.0);
    }
    report.row("Completion to the menu's update", menu_update(&desktop, &mut live, &icon.name)?);

    live.begin_turn(0)?;
    let snapshot = bench.product.snapshot(&live)?;
    let session = snapshot.waiting().next().context("no session waits")?;
    let alert = Alert::new(session.key.clone().context("a handoff has no key")?, session, true);
    for (name, kind, message) in [
        ("Alarm panel", "panel", json!({"alert": {"alert": alert, "others": 0, "theme": "light"}})),
        ("Session list", "list", json!({"sessions": {"snapshot": snapshot, "theme": "light"}})),
    ] {
        let (time, memory) = first_frame(bench, &desktop, kind, &message)?;
        report.row(format!("{name}: from its process's start to the first frame"), time);
        report.row(format!("{name}: memory while it is open"), memory);
    }
    Ok(())
}

/// Until the signal that tells the panel of the change.
fn menu_update(desktop: &Desktop, live: &mut Live, icon: &str) -> Result<Figure> {
    let (signals, stdout) = io::pipe()?;
    let rule = format!("type=signal,sender={icon},interface=com.canonical.dbusmenu");
    let _listener =
        Process::spawn(desktop.command("dbus-monitor").args(["--profile", &rule]).stdout(stdout))?;
    let signals = stamp(signals);
    let update = || {
        live.begin_turn(0)?;
        sleep(RESTED);
        let written = live.play(0, Action::Completes)?;
        loop {
            let (at, text) = signals.recv_timeout(PATIENCE).context("the menu did not change")?;
            if at > written && String::from_utf8_lossy(&text).contains("Updated") {
                return Ok(at - written);
            }
        }
    };
    Samples::collect(SAMPLES, update)?.median()
}

/// Starts the window as the monitor does. Returns the time, and its memory.
fn first_frame(bench: &Bench, desktop: &Desktop, kind: &str, message: &Value) -> Result<(Figure, Figure)> {
    let (line, mut size) = (format!("{message}\n"), None);
    let times = Samples::collect(SAMPLES, || {
        let ((stdin, mut to_window), (from_window, stdout)) = (io::pipe()?, io::pipe()?);
        let (answers, began) = (stamp(from_window), Instant::now());
        let window = Process::spawn(
            desktop.command(&bench.product.0).args(["window", kind]).stdin(stdin).stdout(stdout),
        )?;
        to_window.write_all(line.as_bytes())?;
        let at = loop {
            let (at, answer) =
                answers.recv_timeout(PATIENCE).with_context(|| format!("the {kind} did not show"))?;
            if String::from_utf8_lossy(&answer).contains("\"shown\"") {
                break at;
            }
        };
        size = Some(memory(&window)?);
        Ok(at - began)
    })?;
    Ok((times.median()?, size.context("there are no samples")?))
}
