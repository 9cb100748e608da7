//! A process and its ancestors.

use std::iter;
use std::time::Duration;

use super::facts::{Facts, Process};

/// Programs that run a terminal of their own within a pane.
const WRAPPERS: &[&str] = &["asciinema", "bwrap", "doas", "login", "nvim", "script", "su", "sudo", "vim"];
/// No real chain is longer.
const MAX_ANCESTORS: usize = 32;
/// Some systems give a process's age in whole seconds.
const AGE_ERROR: Duration = Duration::from_secs(2);

/// A process and its ancestors, split at the terminal that it runs in.
#[derive(Debug, Clone)]
pub struct Lineage {
    /// The process itself, then its ancestors within the pane. Never empty.
    pub inside: Vec<Process>,
    /// The terminal, then its own ancestors. Empty if none was found.
    pub outside: Vec<Process>,
}

impl Lineage {
    /// The terminal is the nearest ancestor that `is_terminal` by name or, for a process that
    /// `has_pane`, the nearest that gave its child a Unix session of its own.
    pub fn of(facts: &dyn Facts, process: Process, has_pane: bool, is_terminal: fn(&str) -> bool) -> Lineage {
        // Windows keeps the id of a parent that has ended, and a younger stranger may have it now.
        let parent =
            |child: &Process| facts.process(child.parent?).filter(|it| it.age + AGE_ERROR >= child.age);
        let mut inside: Vec<_> = iter::successors(Some(process), parent).take(MAX_ANCESTORS).collect();
        let splits = |&index: &usize| {
            let (child, it) = (&inside[index - 1], &inside[index]);
            let starts_panes = child.leader != it.leader && !WRAPPERS.contains(&it.name.as_str());
            starts_panes && has_pane || is_terminal(&it.name)
        };
        let outside = inside.split_off((1..inside.len()).find(splits).unwrap_or(inside.len()));
        Lineage { inside, outside }
    }

    pub fn process(&self) -> &Process {
        &self.inside[0]
    }

    pub fn terminal(&self) -> Option<&Process> {
        self.outside.first()
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.inside.iter().find_map(|process| process.variable(name))
    }

    /// The address of the session bus on which its terminal is.
    pub fn bus(&self) -> Option<&str> {
        self.variable("DBUS_SESSION_BUS_ADDRESS")
    }

    /// Whether this is the process that the terminal started for the pane, or one below it.
    pub fn includes(&self, pid: u32) -> bool {
        self.inside.iter().any(|process| process.pid.0 == pid)
    }

    /// An editor in between may be showing something else.
    pub fn is_behind_an_editor(&self) -> bool {
        self.inside.iter().any(|it| matches!(&*it.name, "nvim" | "vim"))
    }
}
