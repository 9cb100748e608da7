//! The session list, and how it gets on with the panel and with a screen reader.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{BANNER, blocked, start};
use crate::agents::Action::{AsksPermission, Calls, IsAnswered};
use crate::desktop::{Desktop, LIST, OTHERS, PANEL, aim};
use crate::process::wait_until;

pub fn panel_and_list(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, "")?;
    blocked(&mut home, "shop-api")?;
    blocked(&mut home, "web-app")?;
    wait_until("both alert", || Ok(home.run(&["logs"])?.matches(" alert ").count() >= 2))?;
    desktop.expect(true, 0)?;
    desktop.press(OTHERS)?;
    let is_clear = || {
        let [Some(panel), Some(list)] = [PANEL, LIST].map(|title| desktop.edges(title)) else {
            return Ok(false);
        };
        Ok((0..2).any(|axis| panel[axis + 2] <= list[axis] || list[axis + 2] <= panel[axis]))
    };
    wait_until("the list opens clear of the panel", is_clear)?;
    desktop.keep_picture("panel-and-list")?;

    let list = desktop.window(LIST).unwrap_or_default();
    desktop.run(&["xdotool", "windowmove", "--sync", &list, "200", "34"])?;
    wait_until("the panel moves aside", is_clear)?;
    desktop.run(&["xdotool", "windowsize", &list, "1200", "740", "windowmove", &list, "0", "34"])?;
    desktop.expect(false, 0)?;
    desktop.run(&["xdotool", "key", "Escape"])?;
    desktop.expect(true, 0)
}

pub fn hostile_excerpt(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let (mut home, _monitor) = start(program, &desktop, "")?;
    let mut agent = blocked(&mut home, "shop-api")?;
    home.run(&[])?;
    wait_until("both are open", || Ok([PANEL, LIST].iter().all(|title| desktop.window(title).is_some())))?;
    let folder = home.scratch.path().to_owned();
    let picture = |title, name: &str| {
        let file = folder.join(format!("{title}-{name}.png")).display().to_string();
        desktop.run(&["import", "-window", &desktop.window(title).unwrap_or_default(), &file]).map(|_| file)
    };
    aim();
    let before = [(PANEL, picture(PANEL, "before")?), (LIST, picture(LIST, "before")?)];

    let hostile =
        format!("<b>a\nb\r\u{202e}c\u{1b}[2J Z{} {}", "\u{30d}\u{353}".repeat(40), "wide ".repeat(200_000));
    home.play(&mut agent, IsAnswered)?;
    desktop.expect(false, 0)?;
    agent.does(&mut home.stage, Calls, &hostile)?;
    home.play(&mut agent, AsksPermission)?;
    desktop.expect(true, 0)?;
    desktop.keep_picture("hostile")?;
    for (title, before) in before {
        let after = picture(title, "after")?;
        let changed =
            ["-compose", "difference", "-composite", "-threshold", "0", "-trim", "-format", "%h", "info:"];
        let height: u32 = desktop.run(&[&["convert", &before, &after], &changed[..]].concat())?.parse()?;
        ensure!((8..=34).contains(&height), "it changed {height} rows of pixels in {title}");
    }
    Ok(())
}

pub fn bare_desktop(program: &Path) -> Result<()> {
    let desktop = Desktop::bare()?;
    let (mut home, mut monitor) = start(program, &desktop, BANNER)?;
    home.finished("claude", "shop-api")?;
    desktop.expect(true, 0)?;
    desktop.expect_open(LIST, true)?;
    desktop.keep_picture("no-tray")?;
    ensure!(home.stderr()?.matches("no tray").count() == 1, "it said: {}", home.stderr()?);

    desktop.expect_focus(LIST)?;
    desktop.run(&["xdotool", "key", "Escape"])?;
    desktop.expect_open(LIST, false)?;
    home.run(&[])?;
    desktop.expect_open(LIST, true)?;
    desktop.expect_focus(LIST)?;
    desktop.run(&["xdotool", "key", "ctrl+q"])?;
    ensure!(monitor.process.wait_for_end()?.success(), "quitting is a failure");
    Ok(())
}

/// Prints the role and name of everything on the desktop, and clicks what is named by its argument.
const SCREEN_READER: &str = "
import sys, pyatspi
for app in pyatspi.Registry.getDesktop(0):
    for it in pyatspi.findAllDescendants(app, lambda _: True):
        print(it.getRoleName(), it.name)
        if [it.name] == sys.argv[1:]:
            it.queryAction().doAction(0)
";

pub fn screen_reader(program: &Path) -> Result<()> {
    let desktop = Desktop::start()?;
    let _accessibility = desktop.start_accessibility()?;
    let (mut home, _monitor) = start(program, &desktop, "")?;
    let read = |click| desktop.run(&["/usr/bin/python3", "-c", SCREEN_READER, click]);
    blocked(&mut home, "shop-api")?;
    home.run(&[])?;
    for said in
        [" shop-api: Claude needs permission: Bash: make deploy", "list item permission · shop-api · Bash"]
    {
        wait_until(&format!("it reads `{said}`"), || Ok(read("").is_ok_and(|heard| heard.contains(said))))?;
    }
    // The panel can be gone before the reader has finished.
    read("Dismiss").ok();
    home.expect_waiting(&[])
}
