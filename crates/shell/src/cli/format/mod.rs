//! The inbox as text: a table for people, and a summary for each status bar.

mod bar;
mod columns;
mod swiftbar;
mod table;
#[cfg(test)]
mod tests;

pub use bar::Bar;
pub use table::{choices, history, table};
