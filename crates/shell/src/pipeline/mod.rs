//! The actors and their wiring.
//!
//! ```text
//! watcher ─▶ parser ─┐
//!                    ├─▶ aggregator ─▶ reminders ─▶ View, notices
//!            remote ─┘
//! ```

mod actor;
mod clock;
mod monitor;
mod rim;
mod stages;
mod store;
mod supervisor;
mod wiring;

pub use self::actor::{Part, current_part};
pub use self::monitor::{Event, Events, Monitor, View};
pub use self::rim::{Eventually, Rim, ThisMachine};
pub use self::stages::remote_line::snapshot_in;
pub use self::wiring::Mode;
