//! Starting, quitting and finding the monitor.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{ensure_alerts_work, ensure_has, finish_turn, signal};
use crate::home::Home;
use crate::process::wait_until;

/// Ends a monitor that is no child of ours, however the test ends.
struct Detached<'a>(&'a Home);

impl Drop for Detached<'_> {
    fn drop(&mut self) {
        self.0.run(&["quit"]).ok();
    }
}

pub(super) fn start_and_quit(program: &Path) -> Result<()> {
    let home = Home::new(program)?;
    let _detached = Detached(&home);
    ensure_has(&home.run(&["quit"])?, &["not running"])?;
    // The terminal closes as soon as the command has ended.
    ensure_has(&home.sh(r#"script -qec "$0 start" /dev/null"#)?, &["running in the background"])?;
    ensure_has(&home.run(&["start"])?, &["already running"])?;
    ensure_has(&home.run(&["quit"])?, &["has quit"])?;
    home.sh("for start in 1 2 3 4; do $0 start & done; wait")?;
    home.run(&["quit"])?;
    ensure!(!home.has_monitor()?, "a monitor is left");
    ensure!(home.run(&["logs"])?.matches(" starts").count() == 2, "starts at once gave several monitors");
    let left = home.sh("find .local $XDG_RUNTIME_DIR/yourturn ! -type d ! -name '*.log' ! -name '*.lock'")?;
    ensure!(left.is_empty(), "it left behind:\n{left}");
    Ok(())
}

pub(super) fn hang_up(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let mut monitor = home.start()?;
    signal(&home, &monitor, "HUP")?;
    ensure_alerts_work(&mut home, &mut monitor.stream)?;
    home.ensure_running(&mut monitor.process)
}

pub(super) fn frozen(program: &Path) -> Result<()> {
    let home = Home::new(program)?;
    let mut monitor = home.start()?;
    signal(&home, &monitor, "STOP")?;
    ensure_has(&home.refusal(&["doctor"])?, &["fault monitor", "does not answer"])?;
    home.run(&["quit"])?;
    monitor.process.wait_for_end().map(drop)
}

pub(super) fn cannot_alert(program: &Path) -> Result<()> {
    let home = Home::new(program)?;
    let _monitor = home.start()?;
    let healthy = home.run(&["doctor"])?;
    ensure!(
        !healthy.contains("tray") && !healthy.contains("gemini"),
        "it speaks of what is not here:\n{healthy}"
    );
    home.configure("terminal.notify = 'off'")?;
    ensure_has(&home.refusal(&["doctor"])?, &["fault alerts", "reach nobody"])
}

pub(super) fn own_files_lost(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let mut monitor = home.start()?;
    let mut agent = home.working("claude", "shop")?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    home.run(&["ack", "shop"])?;
    monitor.stream.expect(&agent, &["retracts acknowledged"])?;
    let (state, runtime) = (".local/state/yourturn", "$XDG_RUNTIME_DIR/yourturn");
    for mishap in [
        format!("rm -r {runtime}"),
        format!("mv {state} gone; rm -r gone {runtime}"),
        format!("rm {state}/*.lock {state}/*.address; echo '{{' >{state}/state.json"),
        format!(
            "cd {state}; rm state.json; mkfifo state.json logs/reminders.log.new; mv logs/*.new logs/reminders.log"
        ),
    ] {
        home.sh(&mishap)?;
        let is_whole = format!(
            "test -f {state}/state.json; grep -q {} {state}/state.json; ls {state}/*.address {runtime}/*.lock",
            agent.id
        );
        wait_until(&format!("all is mended after `{mishap}`"), || {
            Ok(home.sh(&is_whole).is_ok() && home.has_monitor()?)
        })?;
        ensure_has(&home.run(&[])?, &["already running"])?;
    }
    ensure_alerts_work(&mut home, &mut monitor.stream)?;
    wait_until("the log goes on", || Ok(home.run(&["logs", "reminders"])?.contains("retract")))?;
    home.ensure_running(&mut monitor.process)
}

pub(super) fn another_profile(program: &Path) -> Result<()> {
    let (mut home, mut work) = (Home::new(program)?, Home::new(program)?);
    let agent = work.working("claude", "shop")?;
    let in_profile = format!("CLAUDE_CONFIG_DIR='{}' $0", work.path(".claude").display());
    let monitor = home.start()?;
    ensure_has(&home.sh(&format!("{in_profile} status --json"))?, &[&agent.id])?;
    ensure_has(&home.sh(&format!("{in_profile} pause; {in_profile}"))?, &["already running"])?;
    ensure!(home.snapshot()?.paused, "the pause did not reach the monitor");
    home.run(&["resume"])?;

    drop(monitor);
    let (mut monitor, mut agent) = (home.start()?, agent);
    finish_turn(&mut work, &mut monitor.stream, &mut agent)?;
    home.working("claude", "blog").map(drop)
}

pub(super) fn autostart_without_a_desktop(program: &Path) -> Result<()> {
    let home = Home::new(program)?;
    ensure_has(&home.refusal(&["autostart", "on"])?, &["no desktop", "yourturn start"])?;
    ensure_has(
        &home.sh("mkdir $XDG_RUNTIME_DIR/systemd; $0 autostart on")?,
        &["starts at login", "enable-linger"],
    )?;
    let service =
        fs::read_to_string(home.path(".config/systemd/user/default.target.wants/yourturn.service"))?;
    ensure_has(&service, &[&format!("ExecStart=\"{}\"", program.canonicalize()?.display())])?;
    ensure_has(&home.run(&["autostart", "off"])?, &["does not start"])?;
    ensure!(home.sh("find .config ! -type d")?.is_empty(), "turning it off left a file");
    Ok(())
}
