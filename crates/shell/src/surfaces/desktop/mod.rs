//! The tray, the windows, the banners and the sounds.
//!
//! `presenter` is the one loop, and `route` decides which surface shows an alert. The surfaces are `tray`,
//! `panel`, `banner`, `list` and `sound`. `window` and `draw` run in a child process.

mod action;
mod banner;
mod checks;
mod child;
pub mod draw;
mod event;
mod greeting;
pub mod icon;
mod list;
mod panel;
mod perform;
mod presenter;
mod route;
mod sound;
mod system;
mod tray;
pub mod window;

pub use self::checks::checks;
pub use self::presenter::present;
pub use self::tray::{Host, host};
