//! The `yourturn` program: supervisor and wiring, command line, settings, tray, windows, and opening
//! a thread.
//!
//! Invariant: nothing here decides a state.

pub mod autostart;
pub mod cli;
pub mod console;
mod control;
#[cfg(feature = "desktop")]
pub mod desktop;
pub mod files;
pub mod folders;
pub mod format;
mod hooks;
pub mod logs;
#[cfg(target_os = "linux")]
mod memory;
pub mod open;
pub mod pipeline;
mod resident;
mod runtime;
pub mod settings;
mod text;
pub mod words;

/// The name under which macOS and Windows know the app and its notifications.
pub const APP_ID: &str = "app.yourturn.yourturn";
