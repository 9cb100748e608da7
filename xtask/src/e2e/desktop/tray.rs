//! The icon and its menu.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::start;
use crate::agents::Action::{AsksPermission, Calls, Completes};
use crate::desktop::{Desktop, Icon, LIST, TRAY_ICON, aim};
use crate::process::wait_until;

pub fn late_panel(program: &Path) -> Result<()> {
    let desktop = Desktop::bare()?;
    let (home, mut monitor) = start(program, &desktop, "")?;
    let icon = Icon::of(&monitor.process, &desktop);
    for _ in 0..2 {
        let _tray = desktop.start_tray()?;
        wait_until("the icon registers", || Ok(icon.is_in_tray()))?;
    }
    home.ensure_running(&mut monitor.process)
}

pub fn menu(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, mut monitor) = start(program, &desktop, "# Mine.\n")?;
    let icon = Icon::of(&monitor.process, &desktop);
    let mut agent = home.working("claude", "docs")?;
    agent.does(&mut home.stage, Calls, "echo R&D <b>on</b> snake_case")?;
    home.play(&mut agent, AsksPermission)?;
    desktop.expect(true, 0)?;
    // The menu protocol doubles an underscore.
    let row = icon.menu()?.swap_remove(0).1;
    ensure!(row.ends_with("docs · Bash: echo R&D <b>on</b> snake__case"), "the first row is {row}");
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
    icon.choose("Mark all as seen")?;
    home.expect_waiting(&[])?;
    icon.choose("Pause alerts")?;
    wait_until("alerts are paused", || Ok(home.snapshot()?.paused))?;
    desktop.click(TRAY_ICON, 1)?;
    desktop.expect_open(LIST, true)?;
    // It may be gone before it has answered.
    icon.choose("Quit").ok();
    ensure!(monitor.process.wait_for_end()?.success(), "quitting is a failure");
    desktop.expect_open(LIST, false)
}

pub fn open_menu(program: &Path) -> Result<()> {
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
