//! What the resident and a window's process say to each other: one JSON object a line, on the
//! child's standard input and output.
//!
//! The child exits with status 0 at the end of its input or when the user closes the list. Any other
//! status means that it could not show, or that the panel could not appear without taking the keyboard.

use std::sync::Arc;

use aggregator::Snapshot;
use notifier::Alert;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::placement::{Room, Spot};
use crate::surfaces::desktop::messages::{Action, Appearance};

/// Displays as the argument of `yourturn window`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// The alarm panel
    Panel,
    /// The session list
    List,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Kind::Panel => "yourturn alert",
            Kind::List => "yourturn sessions",
        }
    }
}

/// State is always sent whole, so that a new child needs only the latest of each message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToWindow {
    /// What the panel shows, and how many other alerts wait. There is no window while there is no alert.
    Alert {
        alert: Option<Box<Alert>>,
        others: usize,
        #[serde(default)]
        spot: Spot,
        theme: Appearance,
    },
    /// The list's contents. The window opens with the first of these.
    Sessions { snapshot: Arc<Snapshot>, theme: Appearance },
    /// One line for the list to show, until the next or until the user clicks it away.
    Notice(String),
    /// Brings the list to the front.
    Raise,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromWindow {
    /// A window has drawn its first frame. The panel says so for each state that it is sent.
    Shown,
    /// The pointer is on the panel, or the list has the keyboard.
    InUse(bool),
    /// The list has been placed or moved.
    Leaves(Room),
    Asked(Action),
}
