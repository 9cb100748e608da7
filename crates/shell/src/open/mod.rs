//! Takes the user to a session: its pane, its app, or a new terminal.
//!
//! Planning reads [`facts::Facts`] and changes nothing. Only `system` touches the machine.
//!
//! Invariant: no jump is better than a wrong one, and ids and paths are only ever arguments.

mod facts;
mod launch;
mod plan;
mod route;
mod system;
mod terminals;
mod windows;

use aggregator::Session;
use anyhow::Result;

pub use self::plan::Plan;
use self::system::ThisMachine;
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;

/// The most specific path there is to `session`.
pub fn plan(session: &Session, settings: &Settings, folders: &Folders) -> Plan {
    route::plan(session, settings, folders, &ThisMachine)
}

/// Returns what happened, as a sentence or two for the user. Blocks for a few seconds at most, unless
/// there is no desktop and the session takes over the caller's own terminal.
pub fn follow(plan: Plan) -> Result<String> {
    plan.carry_out(system::perform)
}

/// Whether the keyboard provably goes to the session's own pane. Unsure is false.
pub fn user_is_at(session: &Session) -> bool {
    route::user_is_at(session, &ThisMachine)
}

/// The one item, if there is exactly one.
fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

#[cfg(test)]
mod tests;
