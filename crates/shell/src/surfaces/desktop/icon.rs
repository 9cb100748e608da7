//! The tray icon. The providers stand on its diagonal, the first at the top left. The top right corner
//! counts the waiting handoffs, and the bottom left one tells of a pause or a problem.
//!
//! It is drawn in the resident, so it loads no font.

use adapters::Provider;
use aggregator::{Snapshot, State};
use tiny_skia::Pixmap;

use super::draw::shape::{Pen, line, rounded};
use super::draw::{Glyph, Palette, Point, Rect, Rgb};

/// All that the icon shows. It needs redrawing only when this changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Face {
    providers: Vec<Glyph>,
    /// Stops at one more than a digit can say.
    waiting: usize,
    paused: bool,
    problem: bool,
}

impl Face {
    pub fn new(snapshot: &Snapshot) -> Face {
        let glyph = |provider| {
            let status = snapshot.providers.get(provider).cloned().unwrap_or_default();
            Glyph::new(status.state, status.acknowledged)
        };
        Face {
            providers: Provider::ALL.iter().map(glyph).collect(),
            waiting: snapshot.waiting().take(COUNTS.len()).count(),
            paused: snapshot.paused,
            problem: !snapshot.problems.is_empty() || snapshot.lost_links().next().is_some(),
        }
    }

    /// Stands for the app itself.
    pub fn emblem() -> Face {
        let providers = [State::NeedsInput, State::YourTurn].map(|state| Glyph::new(state, false));
        Face { providers: providers.into(), waiting: 0, paused: false, problem: false }
    }
}

/// A square of `size` pixels. A `template` is black on clear, for macOS to tint.
pub fn draw(face: &Face, size: u32, template: bool) -> Pixmap {
    let size = size.max(1);
    let mut pixmap = Pixmap::new(size, size).expect("an icon is small and not empty");
    let ink = |colour| if template { Rgb(0x000000) } else { colour };

    let steps = (face.providers.len() as u32).max(2) - 1;
    // A little over their share, since only their corners meet, less a gap where there are pixels to spare.
    let glyph_size = (size * 9).div_ceil(8 * (steps + 1)) - size / 20;
    for (place, glyph) in (0..).zip(&face.providers) {
        let offset = ((size - glyph_size) * place / steps) as i32;
        glyph.draw(&mut pixmap, (offset, offset), glyph_size, ink(glyph.colour(&Palette::MID_TONES)));
    }

    let badge_size = (size * 7 / 16) as f32;
    let far = size as f32 - badge_size;
    let mut badge = |corner, colour, sign| {
        draw_badge(Pen::new(&mut pixmap, corner, badge_size / BADGE.width, ink(colour)), sign, template);
    };
    if let Some(index) = face.waiting.checked_sub(1) {
        badge((far, 0.0), SLATE, COUNTS[index]);
    }
    if face.paused || face.problem {
        let colour = if face.problem { Palette::MID_TONES.failed } else { SLATE };
        badge((0.0, far), colour, if face.paused { PAUSE } else { PROBLEM });
    }
    pixmap
}

fn draw_badge(mut pen: Pen, sign: Sign, template: bool) {
    pen.fill(&rounded(BADGE, 2.2));
    if template {
        pen.erase();
    }
    pen.dip(Rgb(0xffffff));
    for stroke in sign {
        pen.stroke(&line(stroke, 0.9), 1.0);
    }
}

/// Dark enough for a white sign, and light enough to be seen on a black panel.
const SLATE: Rgb = Rgb(0x434a5a);

/// Signs run along the middles of the pixels of a 16 px icon.
const BADGE: Rect = Rect::new(0.0, 0.0, 7.0, 7.0);

type Sign = &'static [&'static [Point]];

const PAUSE: Sign = &[&[(2.5, 2.0), (2.5, 5.0)], &[(4.5, 2.0), (4.5, 5.0)]];
const PROBLEM: Sign = &[&[(3.5, 1.5), (3.5, 3.7)], &[(3.5, 5.4), (3.5, 5.5)]];

/// 1 to 9, then a plus.
#[rustfmt::skip]
const COUNTS: [Sign; 10] = [
    &[&[(2.5, 2.3), (3.5, 1.5)], &[(3.5, 1.5), (3.5, 5.5)]],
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use adapters::SessionId;
    use aggregator::Session;
    use jiff::Timestamp;

    use super::*;

    fn faces() -> Vec<Face> {
        let quiet = Face::new(&Snapshot::default());
        let mut faces = vec![Face { paused: true, ..quiet.clone() }, Face { problem: true, ..quiet.clone() }];
        faces.extend((0..=COUNTS.len()).map(|waiting| Face { waiting, ..quiet.clone() }));
        let handoffs = [State::YourTurn, State::Failed, State::NeedsInput];
        let busy = [State::Working, State::Stalled].map(|state| Glyph::new(state, false));
        let owed = handoffs.into_iter().flat_map(|state| [false, true].map(|seen| Glyph::new(state, seen)));
        for glyph in owed.chain(busy) {
            for place in 0..quiet.providers.len() {
                let mut face = quiet.clone();
                face.providers[place] = glyph;
                faces.push(face);
            }
        }
        faces
    }

    #[test]
    fn every_face_differs_in_shape_alone() {
        for size in [16, 22, 32, 64] {
            let solid =
                |face| draw(face, size, true).pixels().iter().map(|pixel| pixel.alpha() > 127).collect();
            let faces = faces();
            let shapes: Vec<Vec<bool>> = faces.iter().map(solid).collect();
            for (index, shape) in shapes.iter().enumerate() {
                let twin = shapes[..index].iter().position(|other| other == shape);
                assert_eq!(twin.map(|twin| &faces[twin]), None, "looks like {:?} at {size} px", faces[index]);
            }
        }
    }

    #[test]
    fn a_template_is_black() {
        for face in faces() {
            assert!(draw(&face, 36, true).data().chunks(4).all(|pixel| pixel[..3] == [0, 0, 0]), "{face:?}");
        }
    }

    #[test]
    fn counts_beyond_a_digit_are_one_face() {
        let with = |count| {
            let session =
                Session::new(Provider::ALL[0], SessionId::new("a"), State::YourTurn, Timestamp::MIN);
            let session = Arc::new(session);
            Face::new(&Snapshot { sessions: vec![session; count], ..Snapshot::default() })
        };
        assert_ne!(with(9), with(10));
        assert_eq!(with(10), with(500));
    }
}
