//! The one view model from which every surface is drawn.

pub(crate) mod text;
pub mod words;
