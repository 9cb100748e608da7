//! Each crate's state machine as an actor. A stage's file has its messages, what it is given, and what it does.

pub(super) mod aggregator;
pub(super) mod archive;
pub(super) mod lookout;
pub(super) mod own_files;
pub(super) mod parser;
pub(super) mod reminders;
pub(super) mod remote;
pub(super) mod watcher;
