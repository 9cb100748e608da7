//! The sign for each state, the same in the tray and in the windows. Each has a silhouette of its own,
//! so none depends on its colour.

use aggregator::State;
use tiny_skia::{Pixmap, PixmapPaint, Transform};

use super::shape::{Pen, Shape, circle, line, polygon};
use super::signs::Sign;
use super::{Palette, Point, Rgb};
use crate::inbox::Row;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Glyph {
    state: State,
    /// The state whose colour it takes.
    tone: State,
    /// A handoff that has been seen or set aside is hollow.
    is_hollow: bool,
    /// A handoff shows a count of 2 or more in the place of its mark.
    count: usize,
}

/// Glyphs are designed on a grid of this many units.
const GRID: f32 = 9.0;
const CENTRE: Point = (4.5, 4.5);

impl Glyph {
    pub fn new(state: State) -> Glyph {
        Glyph { state, tone: state, is_hollow: false, count: 1 }
    }

    pub fn of(row: &Row) -> Glyph {
        let state = row.session.state;
        Glyph { state, tone: row.tone, is_hollow: state.is_handoff() && row.note.is_some(), count: 1 }
    }

    pub fn counting(self, count: usize) -> Glyph {
        Glyph { count, ..self }
    }

    pub fn colour(self, palette: &Palette) -> Rgb {
        palette.of(self.tone)
    }

    /// Draws it `size` pixels square, with its top left corner at `x`, `y`.
    pub fn draw(self, target: &mut Pixmap, (x, y): (i32, i32), size: u32, colour: Rgb) {
        // On a layer of its own, so that the holes in it show what lies below.
        let Some(mut layer) = Pixmap::new(size, size) else { return };
        let unit = size as f32 / GRID;
        let weight = (1.15 / unit).max(0.85);
        self.trace(&mut Pen::new(&mut layer, (0.0, 0.0), unit, colour), weight);
        target.draw_pixmap(x, y, layer.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
    }

    fn trace(self, pen: &mut Pen, weight: f32) {
        let ring = circle(CENTRE, 4.5 - weight / 2.0);
        match self.state {
            State::Idle => pen.stroke(&circle(CENTRE, 3.4), weight),
            State::Working => {
                pen.stroke(&ring, weight);
                pen.fill(&line(&[(4.5, 1.8), (7.2, 1.8), (7.2, 7.2), (4.5, 7.2)], 2.7));
            }
            State::Stalled => {
                pen.stroke(&polygon(&[(1.4, 0.5), (7.6, 0.5), (1.4, 8.5), (7.6, 8.5)], 0.6), weight);
                pen.fill(&polygon(&[CENTRE, (7.6, 8.5), (1.4, 8.5)], 0.6));
            }
            State::YourTurn => {
                if self.body(pen, &ring, weight, (CENTRE, 1.1)) {
                    pen.stroke(&line(&[(2.7, 4.7), (4.0, 6.0), (6.4, 3.2)], 0.0), weight);
                }
            }
            State::Failed => {
                let triangle = polygon(&[(4.5, -0.2), (9.1, 8.5), (-0.1, 8.5)], 1.3);
                if self.body(pen, &triangle, weight, ((4.5, 5.6), 0.9)) {
                    pen.stroke(&line(&[(4.5, 3.2), (4.5, 5.1)], 0.0), weight);
                    pen.fill(&circle((4.5, 6.7), weight * 0.6));
                }
            }
            State::NeedsInput => {
                let bubble = [(0.5, 8.5), (0.5, 0.5), (8.5, 0.5), (8.5, 7.0), (2.3, 7.0), (0.5, 8.5)];
                if self.body(pen, &line(&bubble, 1.7), weight, ((4.5, 3.75), 0.95)) {
                    [2.5, 4.5, 6.5].into_iter().for_each(|x| pen.fill(&circle((x, 3.75), 0.64)));
                }
            }
        }
    }

    /// Draws the outline, and the count with this centre and scale. True if the mark is still to be drawn, for
    /// which the pen is ready: it is cut out of a solid body, and drawn into a hollow one.
    fn body(self, pen: &mut Pen, outline: &Shape, weight: f32, (centre, scale): (Point, f32)) -> bool {
        pen.stroke(outline, weight);
        if !self.is_hollow {
            pen.fill(outline);
            pen.erase();
        }
        Sign::count(self.count).map(|count| count.draw(pen, centre, scale, weight * 1.15)).is_none()
    }
}
