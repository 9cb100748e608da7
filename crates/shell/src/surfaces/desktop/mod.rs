//! The tray, the windows, the banners and the sounds.
//!
//! `presenter` is the one loop, and `route` decides which surface shows an alert. The surfaces are `tray`,
//! `panel`, `banner` and `list`, and they speak to the loop in `messages`. `window` runs in a child process.

mod banner;
mod checks;
mod child;
mod draw;
mod greeting;
mod list;
mod logins;
mod messages;
mod panel;
mod perform;
mod pop_ups;
mod presenter;
mod route;
mod sample;
mod system;
mod tray;
pub mod window;

pub use self::checks::checks;
pub use self::presenter::present;
#[cfg(windows)]
pub use self::system::lend_foreground;
pub use self::tray::{Host, host};
