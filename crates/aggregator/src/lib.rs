mod policy;
mod rule;
mod snapshot;
pub use policy::{Ageing, Visibility};
pub use rule::Rule;
pub use snapshot::{Hidden, Host, Key, Link, SCHEMA, Session, Snapshot, State, Status, Transition};
