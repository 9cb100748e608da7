//! Logins and notification daemons that come, go and freeze.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{BANNER, blocked, start};
use crate::agents::Action::IsAnswered;
use crate::desktop::{Desktop, Icon, LIST, PANEL};
use crate::home::Home;
use crate::process::{Descriptors, Process, wait_until};

pub fn first_login(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let no_bus = format!("unix:path={}", home.path("no-bus").display());
    home.variables.insert("DBUS_SESSION_BUS_ADDRESS".into(), no_bus.into());
    let monitor = home.start()?;
    blocked(&mut home, "shop-api")?;
    wait_until("both surfaces fail", || {
        Ok(home.run(&["logs", "desktop"])?.contains("cannot show a banner"))
    })?;
    ensure!(home.stderr()?.matches("no desktop").count() == 1, "it said: {}", home.stderr()?);
    home.run(&["doctor"])?;

    let desktop = Desktop::start()?;
    log_in(&mut home, &desktop);
    let report = home.refusal(&["doctor"])?;
    ensure!(report.contains("outside this desktop"), "{report}");
    home.run(&[])?;
    desktop.expect(true, 0)?;
    wait_until("the icon appears", || Ok(Icon::of(&monitor.process, &desktop).is_in_tray()))?;
    ensure!(desktop.window(LIST).is_none(), "logging in opened the list");
    home.run(&["doctor"]).map(drop)
}

pub fn second_login(program: &Path) -> Result<()> {
    let (first, second) = (Desktop::start()?, Desktop::start()?);
    let (mut home, monitor) = start(program, &first, super::BOTH)?;
    let has_icon = |desktop| Icon::of(&monitor.process, desktop).is_in_tray();
    blocked(&mut home, "shop-api")?;
    first.expect(true, 1)?;

    log_in(&mut home, &second);
    home.run(&[])?;
    second.expect(true, 1)?;
    first.expect(false, 0)?;
    wait_until("the icon moves", || {
        Ok(Icon::of(&monitor.process, &second).is_in_tray() && !has_icon(&first))
    })?;

    drop(second);
    first.expect(true, 1)?;
    // A shell that has outlived the second login does not lead the monitor away.
    home.run(&[])?;
    wait_until("the list opens where the user is", || Ok(first.window(LIST).is_some() && has_icon(&first)))?;
    home.expect_waiting(&["shop-api"])
}

pub fn daemon_restart(program: &Path) -> Result<()> {
    let desktop = Desktop::bare()?;
    let (_tray, daemon) = (desktop.start_tray()?, desktop.start_notifications()?);
    let (mut home, _monitor) = start(program, &desktop, BANNER)?;
    let mut agent = blocked(&mut home, "shop-api")?;
    desktop.expect(false, 1)?;
    drop(daemon);
    desktop.expect(true, 0)?;

    let _daemon = desktop.start_notifications()?;
    desktop.run(&["dunstify", "--timeout=0", "Meeting in 5 minutes"])?;
    desktop.expect(false, 2)?;
    home.play(&mut agent, IsAnswered)?;
    desktop.expect(false, 1)?;
    let closed = desktop.run(&["dunstctl", "history"])?;
    ensure!(closed.contains("shop-api") && !closed.contains("Meeting"), "the wrong one was closed: {closed}");
    Ok(())
}

pub fn frozen_daemon(program: &Path) -> Result<()> {
    let desktop = Desktop::bare()?;
    let (_tray, daemon) = (desktop.start_tray()?, desktop.start_notifications()?);
    let (mut home, monitor) = start(program, &desktop, BANNER)?;
    let descriptors = || Descriptors::of(monitor.process.id()).map(|open| open.others);
    let frozen = Frozen::new(&desktop, &daemon)?;
    let mut agents = vec![blocked(&mut home, "first")?];
    desktop.expect_open(PANEL, true)?;

    let before = descriptors()?;
    for number in 0..12 {
        agents.push(blocked(&mut home, &format!("project-{number}"))?);
    }
    agents.iter_mut().try_for_each(|agent| home.play(agent, IsAnswered))?;
    desktop.expect_open(PANEL, false)?;
    wait_until("no connection is left over", || Ok(descriptors()? <= before))?;
    drop(frozen);
    sleep(Duration::from_secs(2));
    desktop.expect(false, 0)
}

pub fn slow_answer(program: &Path) -> Result<()> {
    let desktop = Desktop::bare()?;
    let (_tray, daemon) = (desktop.start_tray()?, desktop.start_notifications()?);
    desktop.run(&["dunstctl", "set-paused", "true"])?;
    let (mut home, _monitor) = start(program, &desktop, "")?;
    wait_until("it knows", || Ok(home.run(&["logs", "desktop"])?.contains("Do Not Disturb has changed")))?;

    let frozen = Frozen::new(&desktop, &daemon)?;
    blocked(&mut home, "shop-api")?;
    // Longer than a call may take.
    sleep(Duration::from_secs(5));
    ensure!(desktop.window(PANEL).is_none(), "no answer was taken for `off`");
    drop(frozen);
    desktop.run(&["dunstctl", "set-paused", "false"])?;
    desktop.expect(true, 0)
}

/// From now on the home's commands are run on `desktop`.
fn log_in(home: &mut Home, desktop: &Desktop) {
    home.variables.extend(desktop.variables().into_iter().filter(|(name, _)| name != "HOME"));
}

/// A daemon that is stopped until this is dropped.
struct Frozen<'a>(&'a Desktop, String);

impl Frozen<'_> {
    fn new<'a>(desktop: &'a Desktop, daemon: &Process) -> Result<Frozen<'a>> {
        let id = daemon.id().to_string();
        desktop.run(&["kill", "-STOP", &id])?;
        Ok(Frozen(desktop, id))
    }
}

impl Drop for Frozen<'_> {
    fn drop(&mut self) {
        self.0.run(&["kill", "-CONT", &self.1]).ok();
    }
}
