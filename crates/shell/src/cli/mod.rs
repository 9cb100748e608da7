//! The command line.

mod arguments;
mod completions;
mod doctor;
mod feed;
pub mod format;
mod history;
mod jump;
mod lifecycle;
mod logs;
mod output;
mod pick;
mod relay;
mod respond;
mod select;
mod setup;
mod status;
mod terminal;
mod test_alert;
mod wait;
mod watch;
mod why;

use std::process::ExitCode;
use std::{env, io};

use anyhow::Result;
use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, Command};
use crate::app::control::Client;
use crate::app::resident;
use crate::app::runtime::block_on;
use crate::pipeline::Mode;
use crate::storage::folders::Folders;

/// As the `timeout` command has it.
const TIMED_OUT: u8 = 124;

pub fn main() -> ExitCode {
    // The monitor takes no arguments, and so need not load the code that reads them.
    let command = env::args_os().nth(1).and_then(|_| Arguments::parse().command);
    let Err(error) = run(command) else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    output::warn(format_args!("yourturn: {error:#}"));
    if error.is::<wait::TimedOut>() { TIMED_OUT.into() } else { ExitCode::FAILURE }
}

/// The definition from which the man page and the completions are made.
pub fn command() -> clap::Command {
    Arguments::command()
}

fn run(command: Option<Command>) -> Result<()> {
    let folders = Folders::from_environment()?;
    let once = || Client::new(folders.clone(), Mode::Once);
    let following = || Client::new(folders.clone(), Mode::Following);
    let Some(command) = command else {
        return match crate::app::lifecycle::claim(&folders)? {
            Some(instance) => resident::run(folders, instance),
            None => block_on(status::second_start(once())),
        };
    };
    match command {
        Command::Status { style, all } => block_on(status::run(once(), style, all)),
        Command::Watch { style } => block_on(watch::run(following(), style)),
        Command::Open { session, dry_run } => block_on(jump::run(once(), session.as_deref(), dry_run)),
        Command::Ack { session, undo: true, .. } => block_on(respond::undo(once(), session.as_deref())),
        Command::Ack { session, all, .. } => block_on(respond::acknowledge(once(), session.as_deref(), all)),
        Command::Snooze { session, length } => block_on(respond::snooze(once(), session.as_deref(), length)),
        Command::Mute { session } => block_on(respond::mute(once(), &session, true)),
        Command::Unmute { session } => block_on(respond::mute(once(), &session, false)),
        Command::Pause { duration, screen } => block_on(respond::pause(once(), duration, screen)),
        Command::Resume => block_on(respond::resume(once())),
        Command::Wait { session, until, timeout, json } => {
            block_on(wait::run(following(), session.as_deref(), until, timeout, json))
        }
        Command::History { since, json } => history::run(&folders, since, json),
        Command::Why { session } => block_on(why::run(once(), &session)),
        Command::Doctor { report } => block_on(doctor::run(once(), report)),
        Command::Logs { actor, follow } => block_on(logs::run(&folders.logs(), actor.as_deref(), follow)),
        Command::Config { edit } => setup::config(&folders, edit),
        Command::Pick => block_on(pick::run(following())),
        #[cfg(windows)]
        Command::ConsoleWindow { pid } => terminal::console_window(pid),
        Command::Tmux => block_on(terminal::tmux(once())),
        Command::TestAlert => block_on(test_alert::run(once())),
        Command::Start => block_on(lifecycle::start(&folders)),
        Command::Quit => block_on(lifecycle::quit(&folders)),
        Command::Autostart { switch } => setup::autostart(switch),
        Command::Completions { shell } => completions::script(shell, self::command()),
        Command::Labels => block_on(completions::labels(once())),
        #[cfg(feature = "desktop")]
        Command::Window { kind } => crate::surfaces::desktop::window::run(kind),
    }
}
