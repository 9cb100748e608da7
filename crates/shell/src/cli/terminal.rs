//! The commands that serve a terminal.

use std::env;
use std::io::{self, IsTerminal};

use anyhow::{Context, Result};

use super::output::say;
use crate::app::control::{Client, Request};
use crate::app::lifecycle;
use crate::surfaces::terminal;
use crate::terminals::machine::ThisMachine;
use crate::terminals::tmux::Server;

pub(super) async fn tmux(mut client: Client) -> Result<()> {
    let facts = ThisMachine::default();
    let server = Server::around_us(&facts).or_else(|| Server::usual(&facts));
    let server =
        server.context("no tmux is running; add `run-shell 'yourturn tmux'` to ~/.tmux.conf and start it")?;
    let keys = terminal::setup::apply(&facts, &server, &env::current_exe()?.to_string_lossy())?;
    lifecycle::start(&client.folders).await?;
    client.ask::<()>(Request::AddTmux(server)).await?;
    // tmux would cover a pane with whatever `run-shell` prints.
    if io::stdout().is_terminal() {
        say(format_args!("tmux is set up, and the monitor runs.\n{}", keys.join("\n")))?;
    }
    Ok(())
}

#[cfg(windows)]
pub(super) fn console_window(pid: u32) -> Result<()> {
    Ok(say(crate::terminals::machine::console_window(pid).context("it has no console")?)?)
}
