//! What the resident and a window's process say to each other: one JSON object a line, on the
//! child's standard input and output.
//!
//! The child exits with status 0 at the end of its input or when the user closes the list. Any other
//! status means that it could not show, or that the panel could not appear without taking the keyboard.
//!
//! The windows are titled "yourturn alert" and "yourturn sessions". The panel ignores clicks for the
//! first half second of each alert.

use aggregator::Snapshot;
use notifier::Alert;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::surfaces::desktop::action::Action;

/// Displays as the argument of `yourturn window`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// The alarm panel
    Panel,
    /// The session list
    List,
}

/// State is always sent whole, so that a new child needs only the latest of each message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToWindow {
    /// The panel's queue, the visible alert first. There is no window while it is empty.
    Alerts { alerts: Vec<Alert>, theme: Appearance },
    /// The list's contents. The window opens with the first of these.
    Sessions { snapshot: Snapshot, theme: Appearance },
    /// One line for the list to show, until the next or until the user clicks it away.
    Notice(String),
    /// Brings the list to the front.
    Raise,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromWindow {
    /// A window has drawn its first frame. The panel says so each time it reappears.
    Shown,
    Asked(Action),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Appearance {
    /// As the window system says. X11 and Wayland do not, so there the resident should decide.
    #[default]
    System,
    Light,
    Dark,
}
