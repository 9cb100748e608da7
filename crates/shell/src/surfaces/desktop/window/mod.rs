//! The alarm panel and the session list. Each runs in a short-lived process of its own, so that the
//! resident never holds a font or a frame.
//!
//! Each window is a [`view::View`]: a plain state machine that can paint and describe itself. Only `app` and
//! `platform` know the window system.

mod app;
mod list;
mod panel;
mod platform;
mod screen;
mod surface;
mod view;

use anyhow::Result;

use self::protocol::Kind;
pub use self::view::{placement, protocol};

/// Serves one window until standard input ends. It must be called on the main thread.
pub fn run(kind: Kind) -> Result<()> {
    match kind {
        Kind::Panel => app::run(kind, panel::Panel::new(platform::PANEL_RADIUS)),
        Kind::List => app::run(kind, list::List::default()),
    }
}
