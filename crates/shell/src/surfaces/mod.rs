//! The places where the inbox is shown. Each draws rows and passes on what the user does.

pub(crate) mod commands;
#[cfg(feature = "desktop")]
pub mod desktop;
pub mod sample;
pub mod screen;
pub mod terminal;
