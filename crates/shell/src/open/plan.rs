//! A plan, and how it is told before and after it is carried out.

use std::fmt;
use std::path::PathBuf;

use aggregator::Session;
use anyhow::Result;

use crate::inbox::text::plain;
use crate::terminals::machine::Step;
use crate::terminals::{Search, Seat};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    pub(super) goal: Goal,
    pub(super) steps: Vec<Step>,
    /// A sentence on what is left for the user to do.
    pub(super) caveat: Option<String>,
    /// The terminal that is to ask for attention if the session is not reached.
    pub(super) bell: Option<PathBuf>,
    /// What to do instead if the first step fails.
    pub(super) otherwise: Option<Box<Plan>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Goal {
    /// To this place.
    Go(String),
    /// In this terminal.
    Resume(String),
    /// This pane, whose window cannot be brought forward.
    Select(String),
    /// For this reason.
    Stay(String),
}

/// How a jump ended. Its text is plain sentences, which can name a project and so belong in no log.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// The session is in front of the user, so its handoff has been seen.
    Reached {
        report: String,
        /// What is left for the user to do.
        caveat: Option<String>,
    },
    /// The handoff stays unseen. The text says why, and where the session is.
    NotReached(String),
}

impl Plan {
    pub(super) fn new(goal: Goal, steps: Vec<Step>, caveat: Option<String>) -> Plan {
        Plan { goal, steps, caveat, bell: None, otherwise: None }
    }

    pub(super) fn to(seat: Seat, search: &Search) -> Plan {
        let goal = match (seat.stays_hidden, seat.steps.is_empty()) {
            (false, _) => Goal::Go(seat.place),
            (true, false) => Goal::Select(seat.place),
            (true, true) => {
                Goal::Stay(format!("the session is in {}{}", seat.place, in_folder(search.session)))
            }
        };
        let bell = seat.outermost.and_then(|pid| search.facts.tty(pid));
        Plan { bell, ..Plan::new(goal, seat.steps, seat.caveat) }
    }

    pub(super) fn stay(why: impl Into<String>) -> Plan {
        Plan::new(Goal::Stay(why.into()), Vec::new(), None)
    }

    /// Whether the session will be in front of the user if every step works.
    pub fn goes_somewhere(&self) -> bool {
        matches!(self.goal, Goal::Go(_) | Goal::Resume(_))
    }

    /// Whether the session takes over the caller's terminal, so that following returns only much later.
    pub fn takes_over(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::TakeOver(_)))
    }

    pub(super) fn carry_out(mut self, perform: &mut dyn FnMut(&Step) -> Result<()>) -> Outcome {
        let failure =
            self.steps.iter().enumerate().find_map(|(index, step)| Some((index, perform(step).err()?)));
        let done = ["Went to", "Resumed it in", "Selected", "Changed nothing:"];
        let why = match (failure, self.otherwise.take()) {
            (Some((0, _)), Some(otherwise)) => return otherwise.carry_out(perform),
            // The copy only helps with a search in an app that is in front by now.
            (Some((index, error)), _) if matches!(self.steps[index], Step::Copy { .. }) => {
                let caveat = Some(plain(&format!("Its title could not be copied: {error:#}.")));
                return Outcome::Reached { report: self.goal.told(done) + ".", caveat };
            }
            (Some((_, error)), _) => {
                let attempt = ["Cannot go to", "Cannot resume it in", "Cannot select", "Cannot open it:"];
                plain(&format!("{}: {error:#}.", self.goal.told(attempt)))
            }
            (None, _) if self.goes_somewhere() => {
                let caveat = self.caveat.as_deref().map(plain);
                return Outcome::Reached { report: self.goal.told(done) + ".", caveat };
            }
            (None, _) => self.told(done),
        };
        let has_rung = self.bell.is_some_and(|tty| perform(&Step::Ring(tty)).is_ok());
        Outcome::NotReached(if has_rung { why + " Its terminal's bell has rung." } else { why })
    }

    fn told(&self, verbs: [&str; 4]) -> String {
        let caveat = self.caveat.as_ref().map(|caveat| format!(" {}", plain(caveat)));
        format!("{}.{}", self.goal.told(verbs), caveat.unwrap_or_default())
    }
}

/// Completes a sentence on where a session is.
pub(super) fn in_folder(session: &Session) -> String {
    session.cwd.as_ref().map(|cwd| format!(" (folder {cwd})")).unwrap_or_default()
}

impl Goal {
    fn told(&self, [go, resume, select, stay]: [&str; 4]) -> String {
        plain(&match self {
            Goal::Go(place) => format!("{go} {place}"),
            Goal::Resume(terminal) => format!("{resume} {terminal}"),
            Goal::Select(pane) => format!("{select} {pane}"),
            Goal::Stay(why) => format!("{stay} {why}"),
        })
    }
}

impl Outcome {
    pub fn is_reached(&self) -> bool {
        matches!(self, Outcome::Reached { .. })
    }

    /// What the user cannot see for themselves, and so must be told.
    pub fn notice(&self) -> Option<&str> {
        match self {
            Outcome::Reached { caveat, .. } => caveat.as_deref(),
            Outcome::NotReached(why) => Some(why),
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.told([
            "Would go to",
            "Would resume it in",
            "Would select",
            "Would change nothing:",
        ]))?;
        let bell = self.bell.clone().filter(|_| !self.goes_somewhere()).map(Step::Ring);
        self.steps.iter().chain(&bell).try_for_each(|step| write!(f, "\n  {}", plain(&step.to_string())))?;
        self.otherwise.iter().try_for_each(|otherwise| write!(f, "\nIf that fails: {otherwise}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Outcome::Reached { report, caveat: Some(caveat) } => write!(f, "{report} {caveat}"),
            Outcome::Reached { report: text, .. } | Outcome::NotReached(text) => f.write_str(text),
        }
    }
}
