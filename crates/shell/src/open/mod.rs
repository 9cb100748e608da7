//! Takes the user to a session: its pane, its app, or a new terminal.
//!
//! Planning only asks questions, so it is tested on machines that are data. [`follow`] alone acts.
//!
//! Invariant: no jump is better than a wrong one, and ids and paths are only ever arguments.

mod lookout;
mod plan;
mod remote;
mod route;

use std::time::Duration;

use adapters::Panes;
use aggregator::Session;
pub use notifier::Presence;

pub use self::lookout::Lookout;
pub use self::plan::{Outcome, Plan};
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;
use crate::terminals::PanesOf;
pub use crate::terminals::machine::Origin;
use crate::terminals::machine::{self, ThisMachine};

/// One answer from a terminal serves all the sessions that are looked for within this time.
const GLANCE: Duration = Duration::from_millis(400);

/// The most specific path there is to `session`.
pub fn plan(session: &Session, settings: &Settings, folders: &Folders, origin: Origin) -> Plan {
    route::plan(session, settings, folders, &ThisMachine::serving(origin))
}

/// Blocks for a few seconds at most, unless the plan [takes over](Plan::takes_over).
pub fn follow(plan: Plan) -> Outcome {
    plan.carry_out(&mut machine::perform)
}

/// Whether the keyboard provably goes to the session's own pane. Unsure is false.
pub fn user_is_at(session: &Session) -> bool {
    route::user_is_at(session, &ThisMachine::remembering(GLANCE))
}

/// What the session's pane shows now.
pub fn pane_text(session: &Session) -> Option<String> {
    let pid = route::shown_by(session, &ThisMachine::remembering(GLANCE))?;
    PanesOf(&ThisMachine::default()).text(pid)
}

#[cfg(test)]
mod tests;
