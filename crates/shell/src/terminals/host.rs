//! The terminals and multiplexers that can be asked for more than their window.

use super::machine::{Consent, Facts, Lineage, Os, Process};
use super::{
    Search, Seat, ghostty, gnome_terminal, iterm, kitty, konsole, terminal_app, tmux, vscode, wezterm, zellij,
};

/// Each function gives `None` if the terminal does not answer or does not have the pane.
pub struct Host {
    /// Knows its process by name. Variables would not do: they leak into programs started from it.
    pub is: fn(&str) -> bool,
    /// Its `TERM_PROGRAM`, for macOS, where a terminal's helper need not descend from it.
    pub term_program: Option<&'static str>,
    pub find: fn(&Search, &Lineage) -> Option<Seat>,
    /// What it finds never says that the user is in the pane.
    pub hides_focus: bool,
    pub title: fn(&dyn Facts, &Lineage) -> Option<String>,
    /// What the pane shows now, as plain lines.
    pub text: fn(&dyn Facts, &Lineage) -> Option<String>,
}

const HOSTS: &[Host] = &[
    ghostty::HOST,
    gnome_terminal::HOST,
    iterm::HOST,
    kitty::HOST,
    konsole::HOST,
    terminal_app::HOST,
    tmux::HOST,
    vscode::HOST,
    wezterm::HOST,
    zellij::HOST,
];

impl Host {
    /// One that answers nothing, from which the others say how they differ.
    pub const MUTE: Host = Host {
        is: |_| false,
        term_program: None,
        find: |_, _| None,
        hides_focus: false,
        title: |_, _| None,
        text: |_, _| None,
    };

    pub fn of(facts: &dyn Facts, lineage: &Lineage) -> Option<&'static Host> {
        let by_variable = || {
            let program = lineage.variable("TERM_PROGRAM").filter(|_| facts.os() == Os::Mac)?;
            HOSTS.iter().find(|host| host.term_program == Some(program))
        };
        lineage.terminal().and_then(|terminal| Host::named(&terminal.name)).or_else(by_variable)
    }

    fn named(process: &str) -> Option<&'static Host> {
        HOSTS.iter().find(|host| (host.is)(process))
    }
}

/// The terminals that need the user's consent on macOS, and whether they have it.
pub fn consents(facts: &dyn Facts) -> [(&'static str, Consent); 3] {
    [ghostty::SCRIPTS, iterm::SCRIPTS, terminal_app::SCRIPTS].map(|it| (it.app, facts.consent(it.bundle)))
}

pub fn lineage(facts: &dyn Facts, process: Process, has_pane: bool) -> Lineage {
    Lineage::of(facts, process, has_pane, |name| Host::named(name).is_some())
}
