//! The tray, the alarm panel and the banners, on a private desktop.

mod app;
mod sight;

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use yourturn::folders::Folders;

use self::app::App;
use self::sight::{DISMISS, LIST, PANEL, SNOOZE};
use super::Case;
use crate::agents::Action::{AsksPermission, Completes, Prompts};
use crate::desktop::{Desktop, TRAY_ICON, wait_until};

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
    let mut app = App::start(program, &desktop, "")?;
    for _ in 0..2 {
        let _tray = desktop.start_tray()?;
        wait_until("the icon registers", || Ok(app.is_in_tray()))?;
    }
    app.ensure_running()
}

fn focus_stays(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut app = App::start(program, &desktop, "")?;
    let _typing = desktop.spawn(&["xev", "-name", "editor"])?;
    wait_until("the editor has the keyboard", || Ok(desktop.window("editor") == desktop.focus().ok()))?;
    let (editor, idle_icon) = (desktop.focus()?, app.icon("IconPixmap")?);

    app.finished("claude", "shop-api")?;
    desktop.expect(true, 0)?;
    ensure!(app.icon("IconPixmap")? != idle_icon, "the icon did not change");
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
    let mut app = App::start(program, &desktop, "")?;
    app.working("claude", "busy", "Keep going")?;
    app.finished("claude", "first")?;
    desktop.expect(true, 0)?;
    let mut second = app.working("claude", "second", "Deploy")?;
    app.play(&mut second, AsksPermission)?;
    app.expect_waiting(&["second", "first"])?;
    // The more urgent handoff queues behind the visible one.
    desktop.keep_picture("queue")?;
    desktop.press(DISMISS)?;
    app.expect_waiting(&["second"])?;
    desktop.press(DISMISS)?;
    app.expect_waiting(&[])?;
    desktop.expect(false, 0)?;
    wait_until("the icon shows work", || Ok(app.icon("ToolTip")?.contains(": working")))
}

fn reply_and_quit(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut app = App::start(program, &desktop, BOTH)?;
    for provider in ["claude", "codex"] {
        let mut agent = app.finished(provider, "shop-api")?;
        desktop.expect(true, 1)?;
        app.play(&mut agent, Prompts)?;
        desktop.expect(false, 0)?;
    }
    app.finished("codex", "docs")?;
    desktop.expect(true, 1)?;
    app.process.terminate()?;
    desktop.expect(false, 0)
}

fn snooze(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut app = App::start(program, &desktop, &format!("{BOTH}[alerts]\nsnooze = \"3s\""))?;
    app.finished("codex", "docs")?;
    desktop.expect(true, 1)?;
    desktop.press(SNOOZE)?;
    desktop.expect(false, 0)?;
    desktop.expect(true, 1)
}

fn banner_alone(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut app = App::start(program, &desktop, BANNER)?;
    app.finished("claude", "first")?;
    desktop.expect(false, 1)?;
    let mut second = app.working("codex", "second", "R&D on <b>bold</b> &amp; more")?;
    app.play(&mut second, Completes)?;
    desktop.expect(false, 2)?;
    desktop.keep_picture("banners")?;
    ensure!(desktop.run(&["dunstctl", "count", "history"])? == "0", "a banner was replaced");
    desktop.run(&["dunstctl", "close-all"])?;
    app.expect_waiting(&[])?;
    desktop.expect(false, 0)
}

fn panel_fails(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut command = desktop.command(program);
    // The panel's process starts, and finds no server.
    command.env("DISPLAY", desktop.home().join("no-display"));
    let mut app = App::start_with(command, &desktop, "")?;
    app.finished("claude", "shop-api")?;
    desktop.expect(false, 1)
}

fn bare_desktop(program: &Path) -> Result<()> {
    let desktop = Desktop::bare((1280, 800))?;
    let mut app = App::start(program, &desktop, BANNER)?;
    app.finished("claude", "shop-api")?;
    desktop.expect(true, 0)?;
    wait_until("the list opens", || Ok(desktop.window(LIST).is_some()))?;
    desktop.keep_picture("no-tray")?;
    ensure!(app.stderr()?.matches("no tray").count() == 1, "it said: {}", app.stderr()?);

    wait_until("the list has the keyboard", || Ok(desktop.window(LIST) == desktop.focus().ok()))?;
    desktop.run(&["xdotool", "key", "Escape"])?;
    wait_until("the list closes", || Ok(desktop.window(LIST).is_none()))?;
    app.run(&[])?;
    wait_until("a second start opens the list", || Ok(desktop.window(LIST).is_some()))?;
    app.ensure_running()
}

fn no_desktop(program: &Path) -> Result<()> {
    let desktop = Desktop::bare((640, 480))?;
    let mut command = desktop.command(program);
    let no_bus = format!("unix:path={}", desktop.home().join("no-bus").display());
    command.env_remove("DISPLAY").env("DBUS_SESSION_BUS_ADDRESS", no_bus);
    let mut app = App::start_with(command, &desktop, "")?;
    app.finished("codex", "docs")?;
    app.expect_waiting(&["docs"])?;
    wait_until("both surfaces fail", || Ok(app.run(&["logs", "desktop"])?.contains("cannot show a banner")))?;
    ensure!(app.stderr()?.matches("no desktop").count() == 1, "it said: {}", app.stderr()?);
    app.ensure_running()
}

fn quiet(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut app = App::start(program, &desktop, BOTH)?;
    let program = &*program.to_string_lossy();
    let ways: [[&[&str]; 2]; 2] = [
        [&[program, "pause"], &[program, "resume"]],
        [&["dunstctl", "set-paused", "true"], &["dunstctl", "set-paused", "false"]],
    ];
    for [begin, end] in ways {
        desktop.run(begin)?;
        let mut agent = app.finished("claude", "shop-api")?;
        app.expect_waiting(&["shop-api"])?;
        sleep(Duration::from_secs(2));
        ensure!(desktop.window(PANEL).is_none() && desktop.banners()? == 0, "an alert after {begin:?}");
        desktop.run(end)?;
        desktop.expect(true, 1)?;
        app.play(&mut agent, Prompts)?;
        desktop.expect(false, 0)?;
    }
    Ok(())
}

fn menu(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut app = App::start(program, &desktop, "# Mine.\n")?;
    let mut agent = app.working("codex", "docs", "R&D <b>on</b> snake_case")?;
    app.play(&mut agent, Completes)?;
    desktop.expect(true, 0)?;
    // The menu protocol doubles an underscore.
    let row = app.menu()?.swap_remove(0).1;
    ensure!(row.contains("finished · R&D <b>on</b> snake__case · docs"), "the first row is {row}");
    for (project, title) in [("docs-ja", "ログイン画面を修正する 🎉"), ("docs-he", "תקן את טופס הכניסה")]
    {
        app.working("claude", project, title)?;
    }
    desktop.click(TRAY_ICON, 3)?;
    desktop.keep_picture("menu")?;
    desktop.run(&["xdotool", "key", "Escape"])?;

    app.choose("Details in alerts")?;
    let file = Folders::under(&desktop.home()).settings_file();
    wait_until("the switch is saved", || Ok(fs::read_to_string(&file)?.contains("details = false")))?;
    ensure!(fs::read_to_string(&file)?.contains("# Mine."), "a comment was lost");
    app.choose("Acknowledge all")?;
    app.expect_waiting(&[])?;
    app.choose("Pause alerts")?;
    wait_until("alerts are paused", || Ok(app.snapshot()?.paused))?;
    desktop.click(TRAY_ICON, 1)?;
    wait_until("a click on the icon opens the list", || Ok(desktop.window(LIST).is_some()))?;
    // It may be gone before it has answered.
    app.choose("Quit").ok();
    wait_until("it quits", || Ok(app.process.exit_status()?.is_some_and(|status| status.success())))?;
    wait_until("the list goes with it", || Ok(desktop.window(LIST).is_none()))
}

fn open_menu(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut app = App::start(program, &desktop, "")?;
    let mut agents = [app.working("codex", "first", "Wait")?, app.working("codex", "second", "Wait")?];
    wait_until("both work", || Ok(app.menu()?[..2].iter().all(|(_, row)| row.contains("working"))))?;
    let lower = &mut agents[usize::from(app.menu()?[1].1.contains("second"))];
    aim();
    desktop.click(TRAY_ICON, 3)?;
    aim();
    app.play(lower, Completes)?;
    wait_until("the row changes in place", || Ok(app.menu()?[1].1.contains("finished")))?;
    desktop.run(&["xdotool", "key", "Escape"])?;
    desktop.click(TRAY_ICON, 3)?;
    wait_until("it leads the next time", || Ok(app.menu()?[0].1.contains("finished")))
}

/// Prints the figure and does not judge it: that depends on the machine and its load.
fn latency(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let mut app = App::start(program, &desktop, "")?;
    let mut agent = app.working("claude", "shop-api", "Fix the login form")?;
    let mut times = Vec::new();
    for _ in 0..9 {
        // Long enough for the last panel's process to have ended.
        sleep(Duration::from_millis(1500));
        let start = Instant::now();
        app.play(&mut agent, Completes)?;
        wait_until("the panel appears", || Ok(desktop.window(PANEL).is_some()))?;
        times.push(start.elapsed().as_millis());
        app.play(&mut agent, Prompts)?;
        desktop.expect(false, 0)?;
    }
    times.sort();
    println!("        completion to panel, in ms: {times:?}");
    Ok(())
}

/// A click on something that has only just appeared is ignored, as no person could have aimed it.
fn aim() {
    sleep(Duration::from_millis(800));
}
