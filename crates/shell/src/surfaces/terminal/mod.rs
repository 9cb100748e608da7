//! The terminal as a surface: notifications through SSH, marks in tmux, and the picker.
//!
//! Invariant: it writes to a terminal's screen and never to its keyboard, so it asks no terminal a
//! question by escape sequence: the answer would be typed into whatever runs there.

mod announcer;
mod audience;
mod checks;
mod marks;
mod notification;
pub mod picker;
mod resident;
pub mod setup;
#[cfg(test)]
mod tests;

pub use self::checks::{check, consents, test};
pub use self::marks::colours as tmux_colours;
pub use self::resident::{TmuxServers, run};
