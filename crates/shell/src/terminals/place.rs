//! The little that is worth remembering about where a process is shown.

use adapters::Pid;

use super::host::{self, Host};
use super::machine::{Facts, Lineage};
use super::tmux::Server;
use super::window;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// The process that the terminal started for the pane. It is usually a shell, and outlives the agent.
    pub root: Pid,
    pub holder: Holder,
    /// Whether its terminal could ever show that the user is in this pane.
    pub can_show_presence: bool,
}

/// What has the pane.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Holder {
    Tmux(Server),
    /// One that passes on nothing but the bell.
    OtherMultiplexer,
    /// A terminal, or the SSH server that stands for one.
    Terminal,
}

impl Place {
    /// `None` for a process that is in no terminal.
    pub fn of(facts: &dyn Facts, pid: Pid) -> Option<Place> {
        let lineage = host::lineage(facts, facts.process(pid)?, true);
        let (root, holder) = match Server::of(&lineage) {
            Some(server) => (lineage.inside.last()?.pid, Holder::Tmux(server)),
            None => (outermost_with_a_tty(facts, &lineage)?, holder(&lineage)),
        };
        let can_be_asked =
            Host::of(facts, &lineage).map_or_else(|| window::is_one_pane(&lineage), |host| !host.hides_focus);
        Some(Place { root, holder, can_show_presence: can_be_asked && !lineage.is_behind_an_editor() })
    }

    pub fn tmux(&self) -> Option<&Server> {
        match &self.holder {
            Holder::Tmux(server) => Some(server),
            _ => None,
        }
    }
}

/// `login` and `sudo` belong to root, and so hide theirs.
fn outermost_with_a_tty(facts: &dyn Facts, lineage: &Lineage) -> Option<Pid> {
    facts.tty(lineage.process().pid)?;
    let readable = lineage.inside.iter().rev().filter(|process| process.variables.is_some());
    readable.map(|process| process.pid).find(|&pid| facts.tty(pid).is_some())
}

fn holder(lineage: &Lineage) -> Holder {
    match lineage.terminal().map(|terminal| terminal.name.as_str()) {
        Some("zellij" | "screen") => Holder::OtherMultiplexer,
        _ => Holder::Terminal,
    }
}
