//! When the panel and the banners come and go.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{BANNER, BOTH, NOTING_TERMINAL, blocked, died, start};
use crate::agents::Action::{AsksPermission, Calls, IsAnswered, Prompts};
use crate::desktop::{DISMISS, Desktop, Icon, LIST, OPEN, PANEL, SNOOZE, aim};
use crate::home::Home;
use crate::process::wait_until;

pub fn focus_stays(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, monitor) = start(program, &desktop, "")?;
    let icon = Icon::of(&monitor.process, &desktop);
    let _typing = desktop.spawn(&["xev", "-name", "editor"])?;
    desktop.expect_focus("editor")?;
    let (editor, idle_icon) = (desktop.focus()?, icon.get("IconPixmap")?);

    blocked(&mut home, "shop-api")?;
    desktop.expect(true, 0)?;
    ensure!(icon.get("IconPixmap")? != idle_icon, "the icon did not change");
    aim();
    ensure!(desktop.focus()? == editor, "the panel took the keyboard");
    ensure!(desktop.banners()? == 0, "one handoff made two pop-ups");
    desktop.press(DISMISS)?;
    desktop.expect(false, 0)?;
    ensure!(desktop.focus()? == editor, "a click on the panel took the keyboard");
    Ok(())
}

pub fn queue_and_dismiss(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, monitor) = start(program, &desktop, "desktop.linger = 'forever'")?;
    let icon = Icon::of(&monitor.process, &desktop);
    home.working_on("claude", "busy", "Keep going")?;
    home.finished("claude", "first")?;
    desktop.expect(true, 0)?;
    blocked(&mut home, "second")?;
    home.expect_waiting(&["second", "first"])?;
    aim();
    desktop.keep_picture("queue")?;
    desktop.press(DISMISS)?;
    home.expect_waiting(&["first"])?;
    desktop.press(DISMISS)?;
    home.expect_waiting(&[])?;
    desktop.expect(false, 0)?;
    wait_until("the icon still counts it", || Ok(icon.get("ToolTip")?.contains("1 blocked · 1 working")))
}

pub fn reply_and_quit(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, mut monitor) = start(program, &desktop, BOTH)?;
    for provider in ["claude", "codex"] {
        let mut agent = home.finished(provider, "shop-api")?;
        desktop.expect(true, 1)?;
        home.play(&mut agent, Prompts)?;
        desktop.expect(false, 0)?;
    }
    home.finished("codex", "docs")?;
    desktop.expect(true, 1)?;
    monitor.process.terminate()?;
    desktop.expect(false, 0)
}

pub fn summary(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, BOTH)?;
    home.run(&["pause"])?;
    blocked(&mut home, "shop-api")?;
    home.finished("claude", "docs")?;
    home.finished("codex", "infra")?;
    home.expect_waiting(&["shop-api", "docs", "infra"])?;
    aim();
    home.run(&["resume"])?;
    desktop.expect(true, 1)?;
    desktop.keep_picture("summary")?;
    desktop.press(OPEN)?;
    desktop.expect_open(LIST, true)?;
    desktop.expect(false, 0)?;
    home.expect_waiting(&["shop-api", "docs", "infra"])
}

pub fn snooze(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, &format!("{BOTH}[alerts]\nsnooze = \"3s\""))?;
    home.finished("codex", "docs")?;
    desktop.expect(true, 1)?;
    desktop.press(SNOOZE)?;
    desktop.expect(false, 0)?;
    desktop.expect(true, 1)
}

pub fn linger_and_remind(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, "desktop.linger = '3s'\nalerts.remind = '8s'")?;
    home.finished("codex", "docs")?;
    desktop.expect(true, 0)?;
    desktop.expect(false, 0)?;
    home.expect_waiting(&["docs"])?;

    blocked(&mut home, "shop-api")?;
    desktop.expect(true, 0)?;
    desktop.press(DISMISS)?;
    desktop.expect(false, 0)?;
    desktop.expect(true, 0)?;
    desktop.keep_picture("reminder")?;
    desktop.press(DISMISS)?;
    desktop.expect(false, 0)
}

pub fn shared_banner(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let ((mut home, _monitor), calls) = (start(program, &desktop, BANNER)?, desktop.overhear_banners()?);
    home.finished("claude", "first")?;
    calls.expect("first: Claude finished")?;
    home.finished("codex", "R&D")?;
    calls.expect("R&amp;D: ")?;
    let mut asking = home.working("claude", "shop-api")?;
    home.play(&mut asking, AsksPermission)?;
    calls.expect("shop-api: Claude needs permission")?;
    // Claude can write what it asks for after it has begun to wait.
    asking.does(&mut home.stage, Calls, "make deploy")?;
    calls.expect("Bash: make deploy")?;
    desktop.expect(false, 2)?;
    desktop.keep_picture("banners")?;
    ensure!(desktop.run(&["dunstctl", "count", "history"])? == "0", "a banner was closed, not replaced");
    home.play(&mut asking, IsAnswered)?;
    desktop.expect(false, 1)?;
    desktop.run(&["dunstctl", "close-all"])?;
    home.expect_waiting(&[])?;
    desktop.expect(false, 0)
}

pub fn twins(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, &format!("alerts.details = false\n{BANNER}"))?;
    let mut agents =
        [blocked(&mut home, "first")?, blocked(&mut home, "second")?, blocked(&mut home, "third")?];
    desktop.expect(false, 3)?;
    for (answered, left) in [(1, 2), (0, 1), (2, 0)] {
        home.play(&mut agents[answered], IsAnswered)?;
        desktop.expect(false, left)?;
    }
    Ok(())
}

pub fn panel_fails(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut home = Home::on(&desktop, program)?;
    // The panel's process starts, and finds no server.
    home.variables.insert("DISPLAY".into(), home.path("no-display").into());
    let _monitor = home.start()?;
    home.finished("claude", "shop-api")?;
    desktop.expect(false, 1)
}

pub fn quiet(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, BOTH)?;
    let program = &*program.to_string_lossy();
    let ways: [[&[&str]; 2]; 2] = [
        [&[program, "pause"], &[program, "resume"]],
        [&["dunstctl", "set-paused", "true"], &["dunstctl", "set-paused", "false"]],
    ];
    for [begin, end] in ways {
        desktop.run(begin)?;
        let mut agent = home.finished("claude", "shop-api")?;
        home.expect_waiting(&["shop-api"])?;
        sleep(Duration::from_secs(2));
        ensure!(desktop.window(PANEL).is_none() && desktop.banners()? == 0, "an alert after {begin:?}");
        desktop.run(end)?;
        desktop.expect(true, 1)?;
        home.play(&mut agent, Prompts)?;
        desktop.expect(false, 0)?;
    }
    Ok(())
}

pub fn failed_jump(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, "")?;
    // This agent is in no terminal.
    blocked(&mut home, "shop-api")?;
    desktop.expect(true, 0)?;
    desktop.press(OPEN)?;
    desktop.expect(true, 1)?;
    desktop.keep_picture("failed-jump")?;
    home.expect_waiting(&["shop-api"])
}

/// dunst sends no token, so the test sends the two signals that a Wayland desktop does for a click.
pub fn activation_token(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut home = Home::on(&desktop, program)?;
    home.configure(NOTING_TERMINAL)?;
    home.variables.insert("WAYLAND_DISPLAY".into(), home.path("no-display").into());
    let _monitor = home.start()?;
    died(&mut home, "infra")?;
    desktop.expect(false, 1)?;
    aim();
    // dunst counts its banners up.
    let id = desktop.run(&["dunstify", "--printid", "Next"])?.parse::<u32>()? - 1;
    for (signal, text) in [("ActivationToken", "token-1"), ("ActionInvoked", "default")] {
        let words = [
            format!("org.freedesktop.Notifications.{signal}"),
            format!("uint32:{id}"),
            format!("string:{text}"),
        ];
        desktop.run(&[
            "dbus-send",
            "--type=signal",
            "/org/freedesktop/Notifications",
            &words[0],
            &words[1],
            &words[2],
        ])?;
    }
    wait_until("it has the token", || {
        Ok(fs::read_to_string(home.path("opened")).is_ok_and(|it| it == "token-1\n"))
    })
}

pub fn sample(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (home, _monitor) = start(program, &desktop, BOTH)?;
    let report = home.run(&["test-alert"])?;
    ensure!(report.contains("panel") && report.contains("banner"), "{report}");
    desktop.expect(true, 1)?;
    desktop.expect(false, 0)
}
