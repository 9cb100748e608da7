//! What the fuzz targets share. `docs/reliability.md` says how to run them.

mod downstream;
mod files;

pub use crate::downstream::Downstream;
pub use crate::files::{change, parse_after_each, write_and_parse};
