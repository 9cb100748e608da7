//! A snapshot as text: a table for people, and a summary for each status bar.

mod bar;
mod summary;
mod swiftbar;
mod table;
#[cfg(test)]
mod tests;

pub use bar::Bar;
pub use table::table;
