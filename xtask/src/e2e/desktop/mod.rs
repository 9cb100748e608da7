//! The tray, the windows and the banners, on a private desktop.

mod changes;
mod gnome;
mod pop_ups;
mod tray;
mod windows;

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Case;
use crate::agents::{Action, Agent};
use crate::desktop::Desktop;
use crate::home::{Home, Resident};

pub const CASES: &[Case] = &[
    ("the alarm appears and focus stays put", pop_ups::focus_stays),
    ("a blocked session goes in front, and stays counted when it is dismissed", pop_ups::queue_and_dismiss),
    ("a reply removes panel and banner, and so does quitting", pop_ups::reply_and_quit),
    ("after a pause there is one summary, which opens the list", pop_ups::summary),
    ("a snoozed alert comes back", pop_ups::snooze),
    ("a finished turn's panel leaves, and a blocked one is shown once more", pop_ups::linger_and_remind),
    ("finished turns share a banner, and closing it marks them as seen", pop_ups::shared_banner),
    ("banners that say the same do not merge", pop_ups::twins),
    ("a panel that cannot appear gives way to a banner", pop_ups::panel_fails),
    ("a pause and Do Not Disturb hold an alert until they end", pop_ups::quiet),
    ("a jump that fails says why, and leaves the alert", pop_ups::failed_jump),
    ("the activation token of a banner reaches the new terminal", pop_ups::activation_token),
    ("test-alert shows a sample on each pop-up", pop_ups::sample),
    ("the count on the panel opens the list, and the panel keeps clear of it", windows::panel_and_list),
    ("a hostile excerpt of 1 MB stays on its line in both windows", windows::hostile_excerpt),
    ("with no tray, the list opens and can quit", windows::bare_desktop),
    ("a screen reader reads both windows and dismisses an alert", windows::screen_reader),
    ("the icon registers with a panel that starts late or restarts", tray::late_panel),
    ("the menu keeps excerpts as text, and its switches work", tray::menu),
    ("rows do not move in an open menu", tray::open_menu),
    ("a monitor with no desktop moves to one", changes::first_login),
    ("the monitor follows to a second login, and back", changes::second_login),
    ("a new notification daemon gets the banners, and keeps its own", changes::daemon_restart),
    ("a frozen notification daemon gives way to the panel, and nothing piles up", changes::frozen_daemon),
    ("Do Not Disturb stays on while its answer is slow", changes::slow_answer),
    ("GNOME keeps the blocked banner of six, answers stay apart, and a click opens", gnome::six_handoffs),
];

const BANNER: &str = "[desktop]\nsurface = \"banner\"\n";
const BOTH: &str = "[desktop]\nsurface = \"both\"\nlinger = \"forever\"\n";
/// Banners, and a terminal that notes its activation token instead of starting an agent.
const NOTING_TERMINAL: &str =
    "desktop.surface = 'banner'\ncommands.terminal = ['sh', '-c', 'echo $XDG_ACTIVATION_TOKEN > ~/opened']";

/// A new session whose agent has been killed, so that it is opened in a new terminal.
fn died(home: &mut Home, project: &str) -> Result<Agent> {
    let mut agent = home.working("claude", project)?;
    fs::create_dir(home.path(project))?;
    agent.move_to(&home.path(""), &home.path(project))?;
    home.play(&mut agent, Action::IsKilled)?;
    Ok(agent)
}

/// A new session that asks for leave to run a command.
fn blocked(home: &mut Home, project: &str) -> Result<Agent> {
    let mut agent = home.working("claude", project)?;
    agent.does(&mut home.stage, Action::Calls, "make deploy")?;
    home.play(&mut agent, Action::AsksPermission)?;
    Ok(agent)
}

fn start(program: &Path, desktop: &Desktop, settings: &str) -> Result<(Home, Resident)> {
    let home = Home::on(desktop, program)?;
    home.configure(settings)?;
    let monitor = home.start()?;
    Ok((home, monitor))
}
