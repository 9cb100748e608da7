mod monitor;
pub use monitor::{Monitor, View};
