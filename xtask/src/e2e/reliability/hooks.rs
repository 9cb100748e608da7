//! `on_alert` and `on_retract`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{ensure_alerts_work, ensure_has};
use crate::agents::Action;
use crate::home::Home;
use crate::process::wait_until;

pub(super) fn each_gets_its_event(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure("[commands]\non_alert = 'cat >>~/events'\non_retract = ['sh', '-c', 'cat >>~/events']")?;
    let mut monitor = home.start()?;
    let mut agent = home.working("claude", "shop")?;
    let events = home.path("events");
    let expect_lines = |count| {
        wait_until("the command has run", || {
            Ok(fs::read_to_string(&events).is_ok_and(|text| text.lines().count() == count))
        })
    };
    agent.does(&mut home.stage, Action::IsRenamed, "$(touch ~/injected)")?;
    home.play(&mut agent, Action::Completes)?;
    expect_lines(1)?;
    home.run(&["ack", "shop"])?;
    expect_lines(2)?;
    monitor.stream.expect(&agent, &["alerts your_turn", "retracts acknowledged"])?;
    let stream = fs::read_to_string(&monitor.stream.file)?;
    ensure_has(&stream, &Vec::from_iter(fs::read_to_string(&events)?.lines()))?;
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
    // A zombie has no command line.
    let runs = |pid| fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty());
    wait_until("what the slow command started has ended", || Ok(!sleepers.lines().any(runs)))
}
