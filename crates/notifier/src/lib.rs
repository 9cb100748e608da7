//! Which handoff alerts and when, what has been seen, reminders, and history.
//!
//! Invariant: it never knows how an alert is drawn, and does no I/O.

mod alert;
mod effects;
mod handoff;
mod history;
mod ledger;
mod policy;
mod presence;
mod queue;
mod summary;
#[cfg(test)]
mod tests;

pub use crate::alert::{Alert, Notice, Occasion, Retraction, Why};
pub use crate::effects::Effects;
pub use crate::history::Entry;
pub use crate::ledger::{Ledger, Response};
pub use crate::policy::Policy;
pub use crate::presence::Presence;
pub use crate::queue::Queue;
