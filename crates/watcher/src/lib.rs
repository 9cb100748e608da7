mod time;
mod timing;
pub use time::{Now, Steady};
pub use timing::Timing;
