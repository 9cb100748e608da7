//! The sign for each state, the same in the tray and in the windows. Each has a silhouette of its own,
//! so none depends on its colour.

use aggregator::State;
use tiny_skia::{Pixmap, PixmapPaint, Transform};

use super::shape::{Pen, Shape, circle, line, polygon};
use super::{Palette, Point, Rgb};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Glyph {
    state: State,
    /// An acknowledged handoff is hollow and grey.
    acknowledged: bool,
}

/// Glyphs are designed on a grid of this many units: their size in pixels in the smallest tray icon.
const GRID: f32 = 9.0;
const CENTRE: Point = (4.5, 4.5);

impl Glyph {
    pub fn new(state: State, acknowledged: bool) -> Glyph {
        Glyph { state, acknowledged: acknowledged && state.is_handoff() }
    }

    pub fn colour(self, palette: &Palette) -> Rgb {
        if self.acknowledged { palette.idle } else { palette.of(self.state) }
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
                self.body(pen, &ring, weight);
                pen.stroke(&line(&[(2.7, 4.7), (4.0, 6.0), (6.4, 3.2)], 0.0), weight);
            }
            State::Failed => {
                self.body(pen, &polygon(&[(4.5, 0.0), (9.0, 8.4), (0.0, 8.4)], 1.1), weight);
                pen.stroke(&line(&[(4.5, 3.2), (4.5, 5.1)], 0.0), weight);
                pen.fill(&circle((4.5, 6.7), weight * 0.6));
            }
            State::NeedsInput => {
                let bubble = [(0.5, 8.5), (0.5, 0.5), (8.5, 0.5), (8.5, 6.5), (2.6, 6.5), (0.5, 8.5)];
                self.body(pen, &line(&bubble, 1.7), weight);
                for x in [2.5, 4.5, 6.5] {
                    pen.fill(&circle((x, 3.5), 0.64));
                }
            }
        }
    }

    /// Leaves the pen ready for the mark inside: cut out of a solid body, drawn into a hollow one.
    fn body(self, pen: &mut Pen, outline: &Shape, weight: f32) {
        pen.stroke(outline, weight);
        if !self.acknowledged {
            pen.fill(outline);
            pen.erase();
        }
    }
}
