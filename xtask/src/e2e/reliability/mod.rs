//! The promises of docs/reliability.md that need the real program and the real kernel.

mod commands;
mod files;
mod hooks;
mod lifecycle;
mod privacy;
mod settings;
mod state;

use std::fs;

use aggregator::State;
use anyhow::{Context, Result, ensure};

use super::{Case, Refused};
use crate::agents::{Action, Agent};
use crate::home::{Home, Resident, Stream};
use crate::process::wait_until;

pub(super) const CASES: &[Case] = &[
    ("commands: the same with and without a monitor", commands::with_and_without_a_monitor),
    ("commands: exit statuses", commands::exit_statuses),
    ("commands: wait", commands::wait),
    ("commands: wait until finished", commands::wait_until_finished),
    ("commands: undo, snooze and mute", commands::undo_snooze_and_mute),
    ("commands: history", commands::history),
    ("commands: completions offer labels", commands::completions_offer_labels),
    ("commands: pause", commands::pause),
    ("commands: watch outlives the monitor", commands::watch_outlives_the_monitor),
    ("commands: logs and config", commands::logs_and_config),
    ("commands: a closed pipe", commands::closed_pipe),
    ("commands: NO_COLOR", commands::no_color),
    ("hooks: each gets its event", hooks::each_gets_its_event),
    ("hooks: a slow one and a failing one", hooks::slow_and_failing),
    ("hooks: they pair up across restarts", hooks::across_restarts),
    ("hooks: none outlives the monitor", hooks::none_outlives_the_monitor),
    ("hooks: work left in the background", hooks::background_work),
    ("hooks: a program that is missing", hooks::missing_program),
    ("hooks: a delay, while the screen is paused", hooks::delay_and_screen_pause),
    ("settings: a typo at the start", settings::typo),
    ("settings: a file that cannot be read", settings::unreadable),
    ("settings: an ignored link that is made later", settings::ignored_link_made_later),
    ("lifecycle: start and quit", lifecycle::start_and_quit),
    ("lifecycle: a hang-up", lifecycle::hang_up),
    ("lifecycle: a frozen monitor", lifecycle::frozen),
    ("lifecycle: a monitor that cannot alert", lifecycle::cannot_alert),
    ("lifecycle: its own files are lost", lifecycle::own_files_lost),
    ("lifecycle: another profile", lifecycle::another_profile),
    ("lifecycle: autostart without a desktop", lifecycle::autostart_without_a_desktop),
    ("files: a 30 MB line", files::huge_line),
    ("files: a 2 GB transcript", files::huge_transcript),
    ("files: roots missing, deleted and made again", files::roots_come_and_go),
    ("files: roots moved away and replaced", files::roots_replaced),
    ("files: symlinked roots, loops and FIFOs", files::links_and_fifos),
    ("files: unreadable roots", files::unreadable_roots),
    ("files: paths that are not UTF-8", files::not_utf8),
    ("files: a new nested folder and a file held open", files::nested_and_held_open),
    ("files: the kernel grants no watches", files::no_watches),
    ("state: kill -9 at any moment", state::killed),
    ("state: kill -9 leaves no panel", state::killed_with_a_panel),
    ("state: a corrupt file", state::corrupt),
    ("state: a newer file", state::newer),
    ("state: a full disk", state::full_disk),
    ("state: many starts at once", state::starts_at_once),
    ("state: a stale socket", state::stale_socket),
    ("state: a client that stops reading", state::deaf_client),
    ("state: two homes", state::two_homes),
    ("privacy: file modes", privacy::modes),
    ("privacy: the canary", privacy::canary),
    ("privacy: excerpts when asked for", privacy::excerpts_when_asked),
    ("privacy: system calls", privacy::system_calls),
];

/// Ends the agent's turn, which must alert.
fn finish_turn(home: &mut Home, stream: &mut Stream, agent: &mut Agent) -> Result<()> {
    home.play(agent, Action::Completes)?;
    stream.expect(agent, &["alerts your_turn"])
}

/// Answers the agent, which must retract its alert. A second alert would be heard here.
fn reply(home: &mut Home, stream: &mut Stream, agent: &mut Agent) -> Result<()> {
    home.play(agent, Action::Prompts)?;
    stream.expect(agent, &["retracts answered"])?;
    home.expect_state(agent, State::Working)
}

/// A new session of each provider alerts once and is answered.
fn ensure_alerts_work(home: &mut Home, stream: &mut Stream) -> Result<[Agent; 2]> {
    let mut agents = [home.working("claude", "shop")?, home.working("codex", "blog")?];
    for agent in &mut agents {
        finish_turn(home, stream, agent)?;
        reply(home, stream, agent)?;
    }
    Ok(agents)
}

/// Starts the monitor in namespaces of its own, after `set_up` has run there.
fn start_in_namespace(home: &Home, set_up: &str) -> Result<Resident> {
    let inside = |then| format!("exec unshare --map-root-user --mount sh -ec '{set_up}; {then}' $0");
    home.sh(&inside("true")).context(Refused)?;
    home.start_with(home.script(&inside("exec $0")))
}

/// Waits until the monitor has a problem that mentions `text`, or with None, until it has no problem.
fn expect_problem(home: &Home, text: Option<&str>) -> Result<()> {
    wait_until(&format!("the problem is {text:?}"), || {
        let problems = home.snapshot()?.problems;
        Ok(text.map_or(problems.is_empty(), |text| problems.concat().contains(text)))
    })
}

fn signal(home: &Home, monitor: &Resident, name: &str) -> Result<()> {
    home.sh(&format!("kill -s {name} {}", monitor.process.id())).map(drop)
}

fn end(home: &Home, monitor: &mut Resident, signal_name: &str) -> Result<()> {
    signal(home, monitor, signal_name)?;
    monitor.process.wait_for_end().map(drop)
}

/// Waits until commands have written exactly this many lines to a file in the home.
fn lines_in(home: &Home, file: &str, count: usize) -> Result<Vec<String>> {
    let lines =
        || Vec::from_iter(fs::read_to_string(home.path(file)).unwrap_or_default().lines().map(str::to_owned));
    wait_until(&format!("{file} has {count} lines"), || Ok(lines().len() == count))?;
    Ok(lines())
}

fn ensure_has(text: &str, parts: &[&str]) -> Result<()> {
    for part in parts {
        ensure!(text.contains(part), "`{part}` is not in:\n{text}");
    }
    Ok(())
}
