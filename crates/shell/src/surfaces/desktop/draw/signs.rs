//! Digits and other small signs as strokes, so that the resident needs no font to draw its icon.

use super::Point;
use super::shape::{Pen, line};

/// Strokes in a square of 7 units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sign(&'static [&'static [Point]]);

impl Sign {
    pub const PAUSE: Sign = Sign(&[&[(2.4, 2.0), (2.4, 5.0)], &[(4.6, 2.0), (4.6, 5.0)]]);
    pub const PROBLEM: Sign = Sign(&[&[(3.5, 1.5), (3.5, 3.7)], &[(3.5, 5.4), (3.5, 5.5)]]);

    /// None below 2.
    pub fn count(count: usize) -> Option<Sign> {
        Some(Sign(COUNTS[count.checked_sub(2)?.min(COUNTS.len() - 1)]))
    }

    /// `scale` is how many of the pen's units one of the sign's is.
    pub fn draw(self, pen: &mut Pen, (x, y): Point, scale: f32, weight: f32) {
        for stroke in self.0 {
            let points = stroke
                .iter()
                .map(|point| (x + (point.0 - 3.5) * scale * WIDENING, y + (point.1 - 3.5) * scale));
            pen.stroke(&line(&points.collect::<Vec<_>>(), 0.9 * scale), weight);
        }
    }
}

/// Keeps the inside of a digit open at 16 px.
const WIDENING: f32 = 1.15;

/// 2 to 9, then a plus.
#[rustfmt::skip]
const COUNTS: [&[&[Point]]; 9] = [
    &[&[(2.4, 2.4), (2.4, 1.5), (4.5, 1.5), (4.5, 3.3), (2.4, 5.5)], &[(2.4, 5.5), (4.6, 5.5)]],
    &[&[(2.5, 1.5), (4.5, 1.5), (4.5, 3.5), (3.2, 3.5)], &[(3.2, 3.5), (4.5, 3.5), (4.5, 5.5), (2.5, 5.5)]],
    &[&[(2.5, 1.5), (2.5, 3.7), (4.5, 3.7)], &[(4.5, 1.5), (4.5, 5.5)]],
    &[&[(4.5, 1.5), (2.5, 1.5)], &[(2.5, 1.5), (2.5, 3.4)], &[(2.5, 3.4), (4.5, 3.4), (4.5, 5.5), (2.5, 5.5)]],
    &[&[(4.2, 1.5), (2.5, 1.5), (2.5, 5.5), (4.5, 5.5), (4.5, 3.5), (2.5, 3.5)]],
    &[&[(2.4, 1.5), (4.6, 1.5)], &[(4.6, 1.5), (3.1, 5.5)]],
    &[&[(3.5, 3.5), (2.5, 3.5), (2.5, 1.5), (4.5, 1.5), (4.5, 3.5), (2.5, 3.5), (2.5, 5.5), (4.5, 5.5), (4.5, 3.5), (3.5, 3.5)]],
    &[&[(2.8, 5.5), (4.5, 5.5), (4.5, 1.5), (2.5, 1.5), (2.5, 3.5), (4.5, 3.5)]],
    &[&[(3.5, 1.8), (3.5, 5.2)], &[(1.8, 3.5), (5.2, 3.5)]],
];
