//! The actors and their wiring.
//!
//! ```text
//! watcher ─▶ parser ─┐
//!                    ├─▶ aggregator ─▶ reminders ─▶ View, notices
//!            remote ─┘
//! ```

mod actor;
mod clock;
mod events;
mod monitor;
mod part;
mod rim;
mod stages;
mod supervisor;
mod wiring;

pub use self::actor::current_part;
pub use self::events::{Event, Events};
pub use self::monitor::{Monitor, View};
pub use self::part::Part;
pub use self::rim::{Eventually, Rim, ThisMachine};
pub use self::stages::remote_line::snapshot_in;
pub use self::wiring::Mode;
