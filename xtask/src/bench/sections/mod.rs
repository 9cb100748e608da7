//! Each section sets up a situation, measures it, and adds its rows to the report.

mod commands;
mod desktop;
mod footprint;
mod latency;
mod picker;
mod scale;
mod six;
mod start;
mod tmux;

pub(super) use self::commands::commands;
pub(super) use self::desktop::desktop;
pub(super) use self::footprint::{idle, load};
pub(super) use self::latency::latency;
pub(super) use self::picker::picker;
pub(super) use self::scale::{crowd, remotes};
pub(super) use self::six::six;
pub(super) use self::start::{large, start};
pub(super) use self::tmux::tmux;

/// How often a command is run for its median.
const RUNS: usize = 21;
const STATUS: &[&str] = &["status", "--json"];
