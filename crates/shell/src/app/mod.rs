//! Starting the monitor, and reaching one that runs.

pub mod autostart;
pub(crate) mod control;
pub(crate) mod resident;
pub(crate) mod runtime;
