//! Mistakes in the settings.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{ensure_has, expect_problem, finish_turn, lines_in};
use crate::home::Home;
use crate::process::wait_until;

const PUSH: &str = "[commands]\non_alert = ['tee', '-a', '~/pushed']\n";

pub(super) fn typo(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(&format!("{PUSH}[alerts]\nmin_trun = '20s'"))?;
    for bar in ["waybar", "tmux"] {
        ensure!(
            !home.run(&["status", "--format", bar])?.is_empty(),
            "the {bar} bar does not show the problem"
        );
    }
    let mut monitor = home.start()?;
    expect_problem(&home, Some("line 4: unknown field `min_trun`"))?;
    let mut agent = home.working("claude", "shop")?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    ensure_has(&lines_in(&home, "pushed", 1)?[0], &["shop"])
}

pub(super) fn unreadable(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(&format!("{PUSH}[alerts"))?;
    let mut monitor = home.start()?;
    expect_problem(&home, Some("No command runs"))?;
    let mut secret = home.working("claude", "secret")?;
    finish_turn(&mut home, &mut monitor.stream, &mut secret)?;
    let events = std::fs::read_to_string(&monitor.stream.file)?;
    let mut alerts = events.lines().filter(|line| line.contains(r#""event":"alert""#));
    ensure!(alerts.all(|alert| !alert.contains("secret")), "the alert has details");

    home.configure(PUSH)?;
    expect_problem(&home, None)?;
    let mut agent = home.working("claude", "shop")?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    ensure_has(&lines_in(&home, "pushed", 1)?[0], &["shop"])
}

/// As with an encrypted folder that is mounted some time after the login.
pub(super) fn ignored_link_made_later(program: &Path) -> Result<()> {
    let (mut home, folder) = (Home::new(program)?, tempfile::tempdir()?);
    home.configure("sessions.ignore = ['~/private']\nwatch.recovery = '1s'")?;
    let _monitor = home.start()?;
    let agent = home.working("claude", "shop")?;
    let (transcript, real) = (agent.transcript.display(), folder.path().display());
    home.sh(&format!(
        "sed -i 's,/home/dev/shop,{real},g' {transcript} .claude/sessions/*.json; ln -s {real} private"
    ))?;
    wait_until("it is hidden", || {
        Ok(home.run(&["status", "--all", "--json"])?.contains(r#""hidden":"ignored""#))
    })
}
