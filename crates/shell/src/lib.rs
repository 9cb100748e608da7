//! The `yourturn` program: supervisor and wiring, command line, settings, tray, windows, and opening
//! a thread.
//!
//! Invariant: nothing here decides a state.

#[cfg(feature = "desktop")]
pub mod desktop;
pub mod folders;
pub mod format;
pub mod pipeline;
pub mod settings;
pub mod words;
