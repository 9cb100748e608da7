//! Identity, each session's state, ageing, and one status per provider.
//!
//! Invariant: it knows no provider's format, and does no I/O.

mod ages;
mod board;
mod decide;
mod expiry;
mod explain;
mod local;
mod policy;
mod remote;
mod rule;
mod snapshot;

pub use crate::board::{Board, Responses};
pub use crate::explain::{Explanation, Health};
pub use crate::policy::{Ageing, Visibility};
pub use crate::rule::Rule;
pub use crate::snapshot::{
    Hidden, Host, Key, Link, SCHEMA, Session, Snapshot, State, Status, Thread, Transition,
};
