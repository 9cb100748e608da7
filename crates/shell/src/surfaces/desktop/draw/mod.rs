//! The parts from which the icon and the windows are drawn.
//!
//! Invariant: nothing here knows a window system. A view goes in, and pixels come out.

mod canvas;
mod glyph;
pub mod icon;
pub mod parts;
mod rect;
pub mod shape;
mod signs;
mod text;
mod theme;

pub use canvas::Canvas;
pub use glyph::Glyph;
pub use rect::{Point, Rect};
pub use text::{Fonts, Style};
pub use theme::{Palette, Rgb, Theme};
