//! The actors and their supervisor.
//!
//! ```text
//! watcher ─▶ parser ─┐
//!                    ├─▶ aggregator ─▶ reminders ─▶ View, notices
//!            remote ─┘
//! ```

mod actor;
mod address;
mod clock;
mod events;
mod mode;
mod monitor;
mod part;
mod problems;
mod rim;
mod stages;
mod supervisor;
mod view;
mod worker;

pub use self::actor::current_part;
pub use self::events::{Event, Events};
pub use self::mode::Mode;
pub use self::monitor::Monitor;
pub use self::part::Part;
pub use self::rim::{Eventually, Job, Rim, ThisMachine, Thread};
pub use self::stages::remote::protocol;
pub use self::view::View;
