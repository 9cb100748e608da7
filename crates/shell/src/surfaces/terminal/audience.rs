//! The terminals at which the user may be sitting.

use std::path::PathBuf;

use adapters::Pid;

use super::notification::Dialect;
use crate::storage::settings::TerminalNotify;
use crate::terminals::machine::Facts;
use crate::terminals::tmux::Server;
use crate::terminals::{Holder, Place};

/// A terminal that can be written to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Viewer {
    pub tty: PathBuf,
    pub dialect: Dialect,
    /// It is a window on this machine's desktop, which has pop-ups of its own.
    pub is_on_the_desktop: bool,
}

#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub facts: &'a dyn Facts,
    pub setting: TerminalNotify,
}

impl Audience<'_> {
    /// Those who look at a session's own terminal or tmux server. If nobody does, those who are attached
    /// to any of `servers`.
    pub fn of<'a>(self, place: Option<&Place>, servers: impl IntoIterator<Item = &'a Server>) -> Vec<Viewer> {
        let own = place.map_or_default(|place| match &place.holder {
            Holder::Tmux(server) => self.attached_to(server),
            Holder::OtherMultiplexer => Vec::from_iter(self.around(place.root, &["screen"])),
            Holder::Terminal => Vec::from_iter(self.around(place.root, &[])),
        });
        if own.is_empty() {
            servers.into_iter().flat_map(|server| self.attached_to(server)).collect()
        } else {
            own
        }
    }

    /// tmux passes no notification on, so each client's terminal is written to directly.
    fn attached_to(self, server: &Server) -> Vec<Viewer> {
        let Some(listing) = server.list(self.facts) else { return Vec::new() };
        let clients = listing.clients();
        clients.filter_map(|it| self.viewer(it.pid, it.tty()?, &[it.term_type, it.term])).collect()
    }

    fn around(self, pid: Pid, names: &[&str]) -> Option<Viewer> {
        self.viewer(pid, self.facts.tty(pid)?, names)
    }

    fn viewer(self, pid: Pid, tty: PathBuf, names: &[&str]) -> Option<Viewer> {
        let process = self.facts.process(pid);
        let variable = |name: &str| process.as_ref()?.variable(name);
        // Of these, SSH passes on only the first two.
        let by_variable = ["TERM", "LC_TERMINAL", "TERM_PROGRAM"].into_iter().filter_map(variable);
        let names =
            names.iter().copied().chain(by_variable).chain(variable("KONSOLE_VERSION").map(|_| "konsole"));
        let is_on_the_desktop = self.facts.os().has_desktop(|name| variable(name).is_some());
        Some(Viewer { tty, dialect: Dialect::choose(self.setting, names)?, is_on_the_desktop })
    }
}
