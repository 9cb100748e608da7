//! Terminals and multiplexers: finding the pane of a process, reading it, and the way to bring it forward.
//!
//! Each terminal is one file, and one line in `host.rs`. They ask [`machine::Facts`] and change nothing:
//! what is to be done comes back as [`machine::Step`]s.
//!
//! Invariant: nothing here types into a pane, and ids and paths are only ever arguments.

mod apple;
mod ghostty;
mod gnome_terminal;
mod host;
mod iterm;
mod kitty;
mod konsole;
pub mod launch;
pub mod machine;
mod panes;
mod place;
mod search;
mod terminal_app;
pub mod tmux;
mod vscode;
mod wezterm;
mod window;
mod windows;
mod zellij;

pub use self::apple::how_to_consent;
pub use self::host::consents;
pub use self::panes::{LivePanes, PanesOf};
pub use self::place::{Holder, Place};
pub use self::search::{Search, Seat};

/// The one item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
