//! What the desktop's loop and its surfaces say to each other.

mod action;
mod event;

use serde::{Deserialize, Serialize};

pub use self::action::{Action, Switch};
pub use self::event::{Event, Events, Gesture, PopUp, until};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Appearance {
    /// As the window system says. X11 and Wayland do not, so there the resident should decide.
    #[default]
    System,
    Light,
    Dark,
}
