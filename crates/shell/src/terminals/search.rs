//! From a process to the place on screen that shows it.

use std::path::Path;

use adapters::{Client, Pid};
use aggregator::Session;

use super::host::{self, Host};
use super::launch::{self, Job};
use super::machine::{Call, Facts, Process, Step};
use super::window;

/// What is being looked for, and with what.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub facts: &'a dyn Facts,
    pub session: &'a Session,
    /// The user's command for a new terminal.
    pub terminal: &'a [String],
    pub home: Option<&'a Path>,
}

/// Where a process is on screen, and the way there.
#[derive(Debug, Clone, Default)]
pub struct Seat {
    /// Completes "the session is in …".
    pub place: String,
    /// Empty if nothing can be done.
    pub steps: Vec<Step>,
    /// A sentence on how the steps fall short.
    pub caveat: Option<String>,
    /// Even after the steps, the user may not see it.
    pub stays_hidden: bool,
    /// A process that runs directly in the terminal's window, with no multiplexer between.
    pub outermost: Option<Pid>,
    /// The keyboard provably goes to this very pane.
    pub focused: bool,
}

impl Search<'_> {
    pub fn seat_of(&self, process: Process) -> Seat {
        let lineage = host::lineage(self.facts, process, self.session.client == Client::Terminal);
        let pane = Host::of(self.facts, &lineage).and_then(|host| (host.find)(self, &lineage));
        let seat = pane.unwrap_or_else(|| window::whole(self, &lineage));
        Seat {
            focused: seat.focused && !lineage.is_behind_an_editor(),
            outermost: seat.outermost.or(Some(lineage.process().pid)),
            ..seat
        }
    }

    /// A new terminal that runs `attach`, for a multiplexer that is not on screen.
    pub(super) fn attached_by(&self, attach: Call) -> Seat {
        let advice = format!("To get there, run `{attach}`.");
        match launch::in_terminal(attach, self) {
            Some(Job { terminal, step }) => Seat { place: terminal, steps: vec![step], ..Seat::default() },
            None => Seat::default().out_of_reach(advice),
        }
    }
}

impl Seat {
    /// This pane, shown in `outer`: select it, then go there.
    pub fn within(mut self, outer: Seat) -> Seat {
        if !outer.place.is_empty() {
            self.place = format!("{}, in {}", self.place, outer.place);
        }
        self.steps.extend(outer.steps);
        Seat {
            caveat: self.caveat.or(outer.caveat),
            stays_hidden: self.stays_hidden || outer.stays_hidden,
            outermost: outer.outermost,
            focused: self.focused && outer.focused,
            ..self
        }
    }

    pub(super) fn out_of_reach(self, why: impl Into<String>) -> Seat {
        Seat { caveat: Some(why.into()), stays_hidden: true, ..self }
    }
}
