//! The command line, as a script would use it.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io, thread};

use aggregator::State;
use anyhow::{Result, ensure};

use super::{ensure_alerts_work, ensure_has, expect_problem, finish_turn, reply};
use crate::agents::Action;
use crate::home::Home;
use crate::process::{Process, wait_until};

pub(super) fn with_and_without_a_monitor(program: &Path) -> Result<()> {
    for has_monitor in [false, true] {
        let mut home = Home::new(program)?;
        let _monitor = has_monitor.then(|| home.start()).transpose()?;
        ensure_has(&home.run(&["status"])?, &["Looked for Claude in"])?;
        let (mut shop, mut blog) = (home.working("claude", "shop")?, home.working("codex", "blog")?);
        shop.does(&mut home.stage, Action::Completes, "Done.")?;
        home.play(&mut blog, Action::AsksPermission)?;
        home.expect_state(&shop, State::YourTurn)?;
        home.expect_state(&blog, State::NeedsInput)?;
        let table = home.run(&["status"])?;
        ensure_has(&table, &["1 blocked · 1 finished", "blog", "./migrate.sh", "shop", "Done."])?;
        ensure!(table.find("blog") < table.find("shop"), "the most urgent is not first:\n{table}");
        for name in [&shop.id, &shop.id[..30], "shop"] {
            ensure_has(&home.run(&["why", name])?, &["the turn completed", "Recent states"])?;
        }
        ensure_has(&home.run(&["doctor"])?, &["claude root", "0 damaged"])?;
        for (name, left) in [("blog", 1), ("--all", 0)] {
            ensure_has(&home.run(&["ack", name])?, &["Acknowledged"])?;
            ensure!(home.snapshot()?.waiting().count() == left, "`ack {name}` did not leave {left}");
        }
        ensure_has(&home.run(&["ack", "--all"])?, &["Nothing to acknowledge"])?;
        ensure!(home.has_monitor()? == has_monitor, "a command left a monitor behind");
    }
    Ok(())
}

pub(super) fn exit_statuses(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let _twins = [home.working("claude", "shop")?, home.working("codex", "shop")?];
    for (arguments, status, message) in [
        ("--version", 0, ""),
        ("wait --timeout 200ms", 124, "timed out"),
        ("why nobody", 1, "no session is called `nobody`"),
        ("wait nobody", 1, "no session is called `nobody`"),
        ("ack shop", 1, "could be any of"),
        ("logs", 1, "there are no logs"),
        ("stats", 2, "status"),
        ("snooze", 1, "nothing to snooze"),
        ("mute", 2, "required"),
        ("ack shop --all", 2, "cannot be used with"),
        ("pause soon", 2, "invalid value"),
        ("status --format xml", 2, "waybar"),
        ("status --json --format tmux", 2, "cannot be used with"),
    ] {
        let output = home.yourturn(&Vec::from_iter(arguments.split(' '))).output()?;
        ensure!(output.status.code() == Some(status), "`{arguments}` ended with {}", output.status);
        ensure!(status == 0 || output.stdout.is_empty(), "`{arguments}` complained on standard output");
        ensure_has(&String::from_utf8(output.stderr)?, &[message])?;
    }
    Ok(())
}

pub(super) fn wait(program: &Path) -> Result<()> {
    for has_monitor in [false, true] {
        let mut home = Home::new(program)?;
        let _monitor = has_monitor.then(|| home.start()).transpose()?;
        let (mut shop, mut blog) = (home.working("claude", "shop")?, home.working("codex", "blog")?);
        let mut waiter = home.yourturn(&["wait", "shop", "--json", "--timeout", "30s"]);
        let mut waiter = waiter.stdout(Stdio::piped()).spawn()?;
        home.play(&mut blog, Action::Completes)?;
        ensure_has(&home.run(&["wait", "--timeout", "30s"])?, &["blog"])?;
        ensure!(waiter.try_wait()?.is_none(), "another session's handoff ended the wait");
        home.play(&mut shop, Action::AsksQuestion)?;
        let output = waiter.wait_with_output()?;
        ensure!(output.status.success(), "the wait ended with {}", output.status);
        ensure_has(&String::from_utf8(output.stdout)?, &[&shop.id, r#""state":"needs_input""#])?;
    }
    Ok(())
}

pub(super) fn wait_until_finished(program: &Path) -> Result<()> {
    for (ending, status) in [(Action::Completes, 0), (Action::Fails, 1)] {
        let mut home = Home::new(program)?;
        let mut monitor = home.start()?;
        let mut agent = home.working("claude", "shop")?;
        let mut waiter = home.yourturn(&["wait", "shop", "--until", "finished", "--timeout", "30s"]);
        let waiter = waiter.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        home.play(&mut agent, Action::AsksPermission)?;
        monitor.stream.expect(&agent, &["alerts needs_input"])?;
        home.play(&mut agent, Action::IsAnswered)?;
        home.play(&mut agent, ending)?;
        let output = waiter.wait_with_output()?;
        ensure!(output.status.code() == Some(status), "the wait ended with {}", output.status);
        ensure!(!String::from_utf8(output.stdout)?.contains("permission"), "the prompt ended the wait");
    }
    Ok(())
}

pub(super) fn undo_snooze_and_mute(program: &Path) -> Result<()> {
    for has_monitor in [false, true] {
        let mut home = Home::new(program)?;
        let _monitor = has_monitor.then(|| home.start()).transpose()?;
        let agent = home.finished("claude", "shop")?;
        home.expect_state(&agent, State::YourTurn)?;
        for (command, said, bar) in [
            ("ack", "Acknowledged", "idle"),
            ("ack --undo", "Unseen again", "1 finished"),
            ("snooze --for 1h", "Snoozed until", "1 snoozed"),
            ("mute login", "Muted", "1 muted"),
            ("unmute shop", "Unmuted", "1 snoozed"),
            ("pause 45m --screen", "on screen are paused until", "1 snoozed (paused)"),
        ] {
            ensure_has(&home.run(&Vec::from_iter(command.split(' ')))?, &[said])?;
            let shown = home.run(&["status", "--format", "short"])?;
            ensure!(shown.trim() == bar, "after `{command}` the bar says {shown}");
        }
    }
    Ok(())
}

pub(super) fn history(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    ensure_has(&home.run(&["history"])?, &["No handoffs"])?;
    let mut monitor = home.start()?;
    let mut agent = home.working("claude", "shop")?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    wait_until("it is recorded", || Ok(home.run(&["history"])?.contains("still waiting")))?;
    reply(&mut home, &mut monitor.stream, &mut agent)?;
    wait_until("it is closed", || Ok(home.run(&["history"])?.contains("answered")))?;
    let json = home.run(&["history", "--json", "--since", "1h"])?;
    ensure!(json.lines().count() == 1, "one handoff gave:\n{json}");
    ensure_has(&json, &[r#""label":"shop","kind":"your_turn""#, r#""outcome":"answered""#])
}

pub(super) fn completions_offer_labels(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let _agents = [home.working("claude", "shop")?, home.working("claude", "s$(date)")?];
    let complete =
        "COMP_WORDS=(yourturn open s); COMP_CWORD=2; _yourturn yourturn s open; echo ${COMPREPLY[@]}";
    let offered = home.sh(&format!(
        r#"PATH=$(dirname $0):$PATH bash -c 'eval "$(yourturn completions bash)"; {complete}'"#
    ))?;
    ensure!(offered.trim() == "shop", "it offers {offered}");
    Ok(())
}

pub(super) fn pause(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure("alerts.confirm = '0s'")?;
    home.run(&["pause"])?;
    let mut monitor = home.start()?;
    ensure!(home.snapshot()?.paused, "the pause did not reach a monitor that started later");
    let mut agent = home.working("claude", "shop")?;
    home.play(&mut agent, Action::Completes)?;
    home.expect_state(&agent, State::YourTurn)?;
    thread::sleep(Duration::from_millis(300));
    monitor.stream.expect(&agent, &[])?;
    home.run(&["resume"])?;
    monitor.stream.expect(&agent, &["alerts your_turn"])?;
    reply(&mut home, &mut monitor.stream, &mut agent)?;
    home.run(&["pause", "1s"])?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    wait_until("the pause is over", || Ok(!home.snapshot()?.paused))
}

pub(super) fn watch_outlives_the_monitor(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let mut monitor = home.start()?;
    let mut agent = home.working("claude", "shop")?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    ensure!(monitor.process.terminate()?.success(), "quitting is a failure");
    monitor.stream.expect(&agent, &["retracts ended"])?;
    // From the file, since the snapshot may have been read along with the retraction.
    let ends_in_snapshot =
        |text: String| text.lines().last().is_some_and(|line| line.contains("\"snapshot\""));
    wait_until("it looks for itself", || Ok(ends_in_snapshot(fs::read_to_string(&monitor.stream.file)?)))?;
    ensure_alerts_work(&mut home, &mut monitor.stream).map(drop)
}

pub(super) fn logs_and_config(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let file = home.run(&["config"])?;
    ensure!(fs::read_to_string(file)? == yourturn::storage::settings::TEMPLATE, "it is not the template");
    let mut monitor = home.start()?;
    let _follower = Process::spawn(&mut home.script("exec $0 logs reminders -f >followed 2>&1"))?;
    let mut agent = home.working("codex", "blog")?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    ensure_has(&home.run(&["logs"])?, &["starts", "watcher-codex", "parser-codex", "is your_turn"])?;
    ensure!(!home.run(&["logs", "watcher"])?.contains("parser"), "another actor's log is printed");
    wait_until("the log is followed", || Ok(home.sh("cat followed")?.contains(&agent.id)))?;
    home.configure("[alerts]\nconfirm = 'soon'")?;
    expect_problem(&home, Some("line 2"))?;
    for command in ["config", "doctor"] {
        ensure_has(&home.refusal(&[command])?, &["line 2"])?;
    }
    reply(&mut home, &mut monitor.stream, &mut agent)?;
    home.configure("")?;
    expect_problem(&home, None)
}

pub(super) fn closed_pipe(program: &Path) -> Result<()> {
    let home = Home::new(program)?;
    let _monitor = home.start()?;
    for arguments in
        ["status", "status --json", "watch", "watch --json", "doctor", "logs -f", "completions zsh"]
    {
        let (reader, writer) = io::pipe()?;
        drop(reader);
        let output = home.yourturn(&Vec::from_iter(arguments.split(' '))).stdout(writer).output()?;
        ensure!(output.status.success() && output.stderr.is_empty(), "`{arguments}` gave {output:?}");
    }
    // Nothing changes here, so it must notice without writing again.
    ensure_has(
        &home.sh("(timeout 20 $0 watch --json; echo status $? >end) | head -1; cat end")?,
        &["status 0"],
    )
}

pub(super) fn no_color(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let _agent = home.working("claude", "shop")?;
    for command in ["status", "doctor"] {
        let on_terminal =
            |variables| home.sh(&format!(r#"TERM=xterm {variables} script -qec "$0 {command}" /dev/null"#));
        ensure!(on_terminal("")?.contains('\x1b'), "`{command}` has no colour on a terminal");
        ensure!(!on_terminal("NO_COLOR=1")?.contains('\x1b'), "`{command}` ignores NO_COLOR");
        ensure!(!home.run(&[command])?.contains('\x1b'), "`{command}` has colour in a pipe");
    }
    Ok(())
}
