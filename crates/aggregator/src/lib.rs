//! Identity, each session's state, ageing, and one status per provider.
//!
//! Invariant: it knows no provider's format, and does no I/O.

mod ages;
mod board;
mod decide;
mod describe;
mod expiry;
mod explain;
mod local;
mod memory;
mod order;
mod policy;
mod remote;
mod responses;
mod rule;
mod snapshot;
#[cfg(test)]
mod tests;

pub use crate::board::Board;
pub use crate::explain::{Explanation, Health};
pub use crate::order::Urgency;
pub use crate::policy::{Ageing, Visibility};
pub use crate::remote::Relay;
pub use crate::responses::{Leftover, Pause, Responses};
pub use crate::rule::Rule;
pub use crate::snapshot::{
    Hidden, Host, Key, Link, SCHEMA, Session, Snapshot, State, Status, Thread, Transition,
};
