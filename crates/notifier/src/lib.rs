//! Which handoff alerts, and when: confirmation, keys, the queue, retraction and acknowledgement.
//!
//! Invariant: it never knows how an alert is drawn, and does no I/O.

mod alert;
mod ledger;
mod policy;
mod queue;

pub use aggregator::Pause;

pub use crate::alert::{Alert, Notice, Occasion, Retraction, Why};
pub use crate::ledger::Ledger;
pub use crate::policy::Policy;
pub use crate::queue::Queue;
