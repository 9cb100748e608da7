//! `on_alert` and `on_retract`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{end, ensure_alerts_work, ensure_has, expect_problem, finish_turn, lines_in, reply};
use crate::agents::Action;
use crate::home::Home;
use crate::process::wait_until;

const RECORD: &str = "[commands]\non_alert = 'cat >>~/events'\non_retract = ['sh', '-c', 'cat >>~/events']";

pub(super) fn each_gets_its_event(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(RECORD)?;
    let mut monitor = home.start()?;
    let mut agent = home.working("claude", "shop")?;
    agent.does(&mut home.stage, Action::IsRenamed, "$(touch ~/injected)")?;
    home.play(&mut agent, Action::Completes)?;
    lines_in(&home, "events", 1)?;
    home.run(&["ack", "shop"])?;
    let events = lines_in(&home, "events", 2)?;
    monitor.stream.expect(&agent, &["alerts your_turn", "retracts acknowledged"])?;
    let stream = fs::read_to_string(&monitor.stream.file)?;
    ensure_has(&stream, &Vec::from_iter(events.iter().map(String::as_str)))?;
    ensure!(!home.path("injected").exists(), "a title reached the shell");
    Ok(())
}

pub(super) fn slow_and_failing(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let slow = "sleep 60 & echo $! >>~/sleepers; wait";
    home.configure(&format!("[commands]\non_alert = '{slow}'\non_retract = 'exit 3'\ntimeout = '2s'"))?;
    let mut monitor = home.start()?;
    ensure_alerts_work(&mut home, &mut monitor.stream)?;
    wait_until("each failure is logged", || {
        let logs = home.run(&["logs"])?;
        Ok(["on_alert: ended at its time limit", "on_retract: failed"].map(|line| logs.matches(line).count())
            == [2, 2])
    })?;
    let sleepers = fs::read_to_string(home.path("sleepers"))?;
    wait_until("what the slow command started has ended", || Ok(!sleepers.lines().any(runs)))
}

pub(super) fn across_restarts(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(RECORD)?;
    let mut agent = home.working("claude", "shop")?;
    for (round, ending) in [(0, "TERM"), (1, "KILL")] {
        let mut monitor = home.start()?;
        finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
        lines_in(&home, "events", 2 * round + 1)?;
        end(&home, &mut monitor, ending)?;
        let _monitor = home.start()?;
        home.play(&mut agent, Action::Prompts)?;
        ensure_has(&lines_in(&home, "events", 2 * round + 2)?[2 * round + 1], &["retract", "answered"])?;
    }
    Ok(())
}

pub(super) fn none_outlives_the_monitor(program: &Path) -> Result<()> {
    for ending in ["TERM", "KILL"] {
        let mut home = Home::new(program)?;
        home.configure("[commands]\ntimeout = '10m'\non_alert = 'sleep 600 & echo $! >>~/sleepers; wait'")?;
        let mut monitor = home.start()?;
        let _agent = home.finished("claude", "shop")?;
        let sleeper = lines_in(&home, "sleepers", 1)?.remove(0);
        let session_of = |pid: &str| home.sh(&format!("cut -d' ' -f6 /proc/{pid}/stat"));
        ensure!(
            session_of(&sleeper)? != session_of(&monitor.process.id().to_string())?,
            "it shares our terminal"
        );
        end(&home, &mut monitor, ending)?;
        wait_until("what the command started has ended", || Ok(!runs(&sleeper)))?;
    }
    Ok(())
}

pub(super) fn background_work(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(
        "[commands]\ntimeout = '3s'\non_alert = '(sleep 0.3; sleep 600 & echo $! >~/sleepers) &'",
    )?;
    let _monitor = home.start()?;
    let _agent = home.finished("claude", "shop")?;
    let sleeper = lines_in(&home, "sleepers", 1)?.remove(0);
    wait_until("it is ended at the time limit", || Ok(!runs(&sleeper)))
}

pub(super) fn missing_program(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure("commands.on_alert = ['~/bin/push']")?;
    ensure_has(&home.refusal(&["doctor"])?, &["home/bin/push, which is missing"])?;
    let _monitor = home.start()?;
    let _agent = home.finished("claude", "shop")?;
    expect_problem(&home, Some("on_alert does not work: cannot run"))?;
    home.configure("")?;
    expect_problem(&home, None)
}

pub(super) fn delay_and_screen_pause(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(&format!("{RECORD}\ndelay = '4s'"))?;
    let mut monitor = home.start()?;
    home.run(&["pause", "--screen"])?;
    let (mut answered, mut left) = (home.working("claude", "shop")?, home.working("claude", "blog")?);
    finish_turn(&mut home, &mut monitor.stream, &mut answered)?;
    reply(&mut home, &mut monitor.stream, &mut answered)?;
    finish_turn(&mut home, &mut monitor.stream, &mut left)?;
    ensure_has(&lines_in(&home, "events", 1)?[0], &[&left.id])
}

/// A zombie has no command line.
fn runs(pid: &str) -> bool {
    fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}
