//! The tray, the alarm panel and the banners, on a private desktop.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::Case;
use crate::agents::Action::{AsksPermission, Completes, Prompts};
use crate::desktop::{DISMISS, Desktop, Icon, LIST, PANEL, SNOOZE, TRAY_ICON, aim};
use crate::home::{Home, Resident};
use crate::process::wait_until;

pub const CASES: &[Case] = &[
    ("the icon registers with a panel that starts late or restarts", late_panel),
    ("the alarm appears and focus stays put", focus_stays),
    ("two handoffs queue, and Dismiss lets a working session show", queue_and_dismiss),
    ("a reply removes panel and banner, and so does quitting", reply_and_quit),
    ("a snoozed alert comes back", snooze),
    ("a banner comes once, and closing it acknowledges", banner_alone),
    ("a panel that cannot appear gives way to a banner", panel_fails),
    ("no tray and no notification daemon are survived", bare_desktop),
    ("no desktop at all is survived", no_desktop),
    ("a pause and Do Not Disturb hold an alert until they end", quiet),
    ("the menu keeps titles as text, and its switches work", menu),
    ("rows do not move in an open menu", open_menu),
    ("the time from a completion to the panel", latency),
];

const BANNER: &str = "[desktop]\nsurface = \"banner\"\n";
const BOTH: &str = "[desktop]\nsurface = \"both\"\n";

fn late_panel(program: &Path) -> Result<()> {
    let desktop = Desktop::bare((1280, 800))?;
    let (home, mut monitor) = start(program, &desktop, "")?;
    let icon = Icon::of(&monitor.process, &desktop);
    for _ in 0..2 {
        let _tray = desktop.start_tray()?;
        wait_until("the icon registers", || Ok(icon.is_in_tray()))?;
    }
    home.ensure_running(&mut monitor.process)
}

fn focus_stays(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, monitor) = start(program, &desktop, "")?;
    let icon = Icon::of(&monitor.process, &desktop);
    let _typing = desktop.spawn(&["xev", "-name", "editor"])?;
    wait_until("the editor has the keyboard", || Ok(desktop.window("editor") == desktop.focus().ok()))?;
    let (editor, idle_icon) = (desktop.focus()?, icon.get("IconPixmap")?);

    home.finished("claude", "shop-api")?;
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

fn queue_and_dismiss(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, monitor) = start(program, &desktop, "")?;
    let icon = Icon::of(&monitor.process, &desktop);
    home.working_on("claude", "busy", "Keep going")?;
    home.finished("claude", "first")?;
    desktop.expect(true, 0)?;
    let mut second = home.working_on("claude", "second", "Deploy")?;
    home.play(&mut second, AsksPermission)?;
    home.expect_waiting(&["second", "first"])?;
    // The more urgent handoff queues behind the visible one.
    desktop.keep_picture("queue")?;
    desktop.press(DISMISS)?;
    home.expect_waiting(&["second"])?;
    desktop.press(DISMISS)?;
    home.expect_waiting(&[])?;
    desktop.expect(false, 0)?;
    wait_until("the icon shows work", || Ok(icon.get("ToolTip")?.contains(": working")))
}

fn reply_and_quit(program: &Path) -> Result<()> {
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

fn snooze(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, &format!("{BOTH}[alerts]\nsnooze = \"3s\""))?;
    home.finished("codex", "docs")?;
    desktop.expect(true, 1)?;
    desktop.press(SNOOZE)?;
    desktop.expect(false, 0)?;
    desktop.expect(true, 1)
}

fn banner_alone(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, BANNER)?;
    home.finished("claude", "first")?;
    desktop.expect(false, 1)?;
    let mut second = home.working_on("codex", "second", "R&D on <b>bold</b> &amp; more")?;
    home.play(&mut second, Completes)?;
    desktop.expect(false, 2)?;
    desktop.keep_picture("banners")?;
    ensure!(desktop.run(&["dunstctl", "count", "history"])? == "0", "a banner was replaced");
    desktop.run(&["dunstctl", "close-all"])?;
    home.expect_waiting(&[])?;
    desktop.expect(false, 0)
}

fn panel_fails(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut home = Home::on(&desktop, program)?;
    // The panel's process starts, and finds no server.
    home.variables.insert("DISPLAY".into(), home.path("no-display").into());
    let _monitor = home.start()?;
    home.finished("claude", "shop-api")?;
    desktop.expect(false, 1)
}

fn bare_desktop(program: &Path) -> Result<()> {
    let desktop = Desktop::bare((1280, 800))?;
    let (mut home, mut monitor) = start(program, &desktop, BANNER)?;
    home.finished("claude", "shop-api")?;
    desktop.expect(true, 0)?;
    wait_until("the list opens", || Ok(desktop.window(LIST).is_some()))?;
    desktop.keep_picture("no-tray")?;
    ensure!(home.stderr()?.matches("no tray").count() == 1, "it said: {}", home.stderr()?);

    wait_until("the list has the keyboard", || Ok(desktop.window(LIST) == desktop.focus().ok()))?;
    desktop.run(&["xdotool", "key", "Escape"])?;
    wait_until("the list closes", || Ok(desktop.window(LIST).is_none()))?;
    home.run(&[])?;
    wait_until("a second start opens the list", || Ok(desktop.window(LIST).is_some()))?;
    home.ensure_running(&mut monitor.process)
}

fn no_desktop(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let no_bus = format!("unix:path={}", home.path("no-bus").display());
    home.variables.insert("DBUS_SESSION_BUS_ADDRESS".into(), no_bus.into());
    let mut monitor = home.start()?;
    home.finished("codex", "docs")?;
    home.expect_waiting(&["docs"])?;
    wait_until("both surfaces fail", || {
        Ok(home.run(&["logs", "desktop"])?.contains("cannot show a banner"))
    })?;
    ensure!(home.stderr()?.matches("no desktop").count() == 1, "it said: {}", home.stderr()?);
    home.ensure_running(&mut monitor.process)
}

fn quiet(program: &Path) -> Result<()> {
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

fn menu(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, mut monitor) = start(program, &desktop, "# Mine.\n")?;
    let icon = Icon::of(&monitor.process, &desktop);
    let mut agent = home.working_on("codex", "docs", "R&D <b>on</b> snake_case")?;
    home.play(&mut agent, Completes)?;
    desktop.expect(true, 0)?;
    // The menu protocol doubles an underscore.
    let row = icon.menu()?.swap_remove(0).1;
    ensure!(row.contains("finished · R&D <b>on</b> snake__case · docs"), "the first row is {row}");
    for (project, title) in [("docs-ja", "ログイン画面を修正する 🎉"), ("docs-he", "תקן את טופס הכניסה")]
    {
        home.working_on("claude", project, title)?;
    }
    desktop.click(TRAY_ICON, 3)?;
    desktop.keep_picture("menu")?;
    desktop.run(&["xdotool", "key", "Escape"])?;

    icon.choose("Details in alerts")?;
    let file = home.folders().settings_file();
    wait_until("the switch is saved", || Ok(fs::read_to_string(&file)?.contains("details = false")))?;
    ensure!(fs::read_to_string(&file)?.contains("# Mine."), "a comment was lost");
    icon.choose("Acknowledge all")?;
    home.expect_waiting(&[])?;
    icon.choose("Pause alerts")?;
    wait_until("alerts are paused", || Ok(home.snapshot()?.paused))?;
    desktop.click(TRAY_ICON, 1)?;
    wait_until("a click on the icon opens the list", || Ok(desktop.window(LIST).is_some()))?;
    // It may be gone before it has answered.
    icon.choose("Quit").ok();
    wait_until("it quits", || Ok(monitor.process.exit_status()?.is_some_and(|status| status.success())))?;
    wait_until("the list goes with it", || Ok(desktop.window(LIST).is_none()))
}

fn open_menu(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, monitor) = start(program, &desktop, "")?;
    let icon = Icon::of(&monitor.process, &desktop);
    let mut agents =
        [home.working_on("codex", "first", "Wait")?, home.working_on("codex", "second", "Wait")?];
    wait_until("both work", || Ok(icon.menu()?[..2].iter().all(|(_, row)| row.contains("working"))))?;
    let lower = &mut agents[usize::from(icon.menu()?[1].1.contains("second"))];
    aim();
    desktop.click(TRAY_ICON, 3)?;
    aim();
    home.play(lower, Completes)?;
    wait_until("the row changes in place", || Ok(icon.menu()?[1].1.contains("finished")))?;
    desktop.run(&["xdotool", "key", "Escape"])?;
    desktop.click(TRAY_ICON, 3)?;
    wait_until("it leads the next time", || Ok(icon.menu()?[0].1.contains("finished")))
}

/// Prints the figure and does not judge it: that depends on the machine and its load.
fn latency(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, "")?;
    let mut agent = home.working_on("claude", "shop-api", "Fix the login form")?;
    let mut times = Vec::new();
    for _ in 0..9 {
        // Long enough for the last panel's process to have ended.
        sleep(Duration::from_millis(1500));
        let start = Instant::now();
        home.play(&mut agent, Completes)?;
        wait_until("the panel appears", || Ok(desktop.window(PANEL).is_some()))?;
        times.push(start.elapsed().as_millis());
        home.play(&mut agent, Prompts)?;
        desktop.expect(false, 0)?;
    }
    times.sort();
    println!("        completion to panel, in ms: {times:?}");
    Ok(())
}

fn start(program: &Path, desktop: &Desktop, settings: &str) -> Result<(Home, Resident)> {
    let home = Home::on(desktop, program)?;
    home.configure(settings)?;
    let monitor = home.start()?;
    Ok((home, monitor))
}
