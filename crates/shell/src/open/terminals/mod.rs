//! From a process to the pane that shows it. Each terminal is one file, and one line of [`HOSTS`].

mod apple;
mod ghostty;
mod iterm;
mod kitty;
mod terminal_app;
mod tmux;
mod vscode;
mod wezterm;
mod zellij;

use std::iter;
use std::path::Path;

use adapters::{Client, Panes, Pid};
use aggregator::Session;

use super::facts::{Facts, Os, Process};
use super::launch::{self, Job};
use super::plan::{Call, Step};
use super::windows;

/// Where a process is on screen, and the way there.
#[derive(Debug, Clone, Default)]
pub struct Seat {
    /// Completes "the session is in …".
    pub place: String,
    /// Empty if there is no way there.
    pub steps: Vec<Step>,
    /// A sentence on how the steps fall short.
    pub caveat: Option<String>,
    /// The title of the pane itself.
    pub title: Option<String>,
    /// The keyboard provably goes to this very pane.
    pub focused: bool,
}

/// What is being looked for, and with what.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub facts: &'a dyn Facts,
    pub session: &'a Session,
    /// The user's command for a new terminal.
    pub terminal: &'a [String],
    pub home: Option<&'a Path>,
}

/// A process and its ancestors, split at the terminal that it runs in.
pub struct Lineage {
    /// The process itself, then its ancestors within the pane. Never empty.
    pub inside: Vec<Process>,
    /// The terminal, then its own ancestors. Empty if none was found.
    pub outside: Vec<Process>,
}

/// A terminal or multiplexer that can be asked for more than its window.
struct Host {
    /// Knows its process by name. Variables would not do: they leak into programs started from it.
    is: fn(&str) -> bool,
    /// Its `TERM_PROGRAM`, for macOS, where `login` can hide the ancestors.
    term_program: Option<&'static str>,
    /// `None` if it does not answer or does not have the pane.
    find: fn(&Search, &Lineage) -> Option<Seat>,
}

const HOSTS: &[Host] = &[
    ghostty::HOST,
    iterm::HOST,
    kitty::HOST,
    terminal_app::HOST,
    tmux::HOST,
    vscode::HOST,
    wezterm::HOST,
    zellij::HOST,
];

/// Programs that run a terminal of their own within a pane.
const WRAPPERS: &[&str] = &["asciinema", "bwrap", "doas", "login", "nvim", "script", "su", "sudo", "vim"];
/// No real chain is longer, and reused process ids can form a loop.
const MAX_ANCESTORS: usize = 32;

impl Search<'_> {
    pub fn seat_of(&self, process: Process) -> Seat {
        let lineage = self.lineage(process);
        let by_name = HOSTS.iter().find(|host| lineage.terminal().is_some_and(|it| (host.is)(&it.name)));
        let by_variable = || {
            let program = lineage.variable("TERM_PROGRAM").filter(|_| self.facts.os() == Os::Mac)?;
            HOSTS.iter().find(|host| host.term_program == Some(program))
        };
        let pane = by_name.or_else(by_variable).and_then(|host| (host.find)(self, &lineage));
        let mut seat = pane.unwrap_or_else(|| windows::whole(self, &lineage));
        // An editor in between may be showing something else.
        seat.focused &= !lineage.inside.iter().any(|it| matches!(&*it.name, "nvim" | "vim"));
        seat
    }

    fn lineage(&self, process: Process) -> Lineage {
        let parent = |child: &Process| self.facts.process(child.parent?);
        let mut inside: Vec<_> = iter::successors(Some(process), parent).take(MAX_ANCESTORS).collect();
        let is_terminal = |&index: &usize| {
            let (child, it) = (&inside[index - 1], &inside[index]);
            let starts_panes = child.leader != it.leader && !WRAPPERS.contains(&it.name.as_str());
            starts_panes && self.session.client == Client::Terminal
                || HOSTS.iter().any(|host| (host.is)(&it.name))
        };
        let outside = inside.split_off((1..inside.len()).find(is_terminal).unwrap_or(inside.len()));
        Lineage { inside, outside }
    }

    /// A new terminal that runs `attach`, for a multiplexer that is not on screen.
    fn attached_by(&self, attach: Call) -> Seat {
        let advice = format!("To get there, run `{attach}`.");
        match launch::in_terminal(attach, self) {
            Some(Job { terminal, step }) => Seat { place: terminal, steps: vec![step], ..Seat::default() },
            None => Seat { caveat: Some(advice), ..Seat::default() },
        }
    }
}

impl Panes for Search<'_> {
    fn title(&self, pid: Pid) -> Option<String> {
        self.seat_of(self.facts.process(pid)?).title
    }

    fn text(&self, _: Pid) -> Option<String> {
        None
    }
}

impl Lineage {
    pub fn process(&self) -> &Process {
        &self.inside[0]
    }

    pub fn terminal(&self) -> Option<&Process> {
        self.outside.first()
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.inside.iter().find_map(|process| process.variable(name))
    }

    /// Whether this is the process that the terminal started for the pane, or one below it.
    fn includes(&self, pid: u32) -> bool {
        self.inside.iter().any(|process| process.pid.0 == pid)
    }
}

impl Seat {
    /// This pane, shown in `outer`: select it, then go there.
    fn within(mut self, outer: Seat) -> Seat {
        if !outer.place.is_empty() {
            self.place = format!("{}, in {}", self.place, outer.place);
        }
        self.steps.extend(outer.steps);
        Seat { caveat: self.caveat.or(outer.caveat), focused: self.focused && outer.focused, ..self }
    }
}

/// Whether one part of a terminal's title is the session's, behind any spinner and perhaps cut short.
pub fn title_names(title: &str, session: &Session) -> bool {
    session.title.as_deref().is_some_and(|name| adapters::title_names(title, name))
}
