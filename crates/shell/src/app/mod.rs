//! Starting the monitor, and reaching one that runs.

mod app_nap;
pub(crate) mod control;
pub(crate) mod lifecycle;
pub(crate) mod resident;
pub(crate) mod runtime;
