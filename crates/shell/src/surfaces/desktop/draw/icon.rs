//! The tray icon: the glyph of the most urgent state, with how many sessions need the user. Under it is a
//! strip with one segment for each kind of agent, and its top right corner tells of a pause or a problem.

use aggregator::State;
use tiny_skia::Pixmap;

use super::shape::{Pen, circle, rounded};
use super::signs::Sign;
use super::{Glyph, Palette, Rect, Rgb};
use crate::inbox::{Inbox, words};

/// All that the icon shows. It needs redrawing only when this changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Face {
    glyph: Glyph,
    strip: Vec<State>,
    paused: bool,
    problem: bool,
}

/// The icon is designed on a grid of this many units: its size in pixels in the smallest tray.
const GRID: f32 = 16.0;
/// One more than a digit can say.
const MANY: usize = 10;
/// Dark enough for a white sign, and light enough to be seen on a black panel.
const SLATE: Rgb = Rgb(0x566078);

impl Face {
    pub fn new(inbox: &Inbox) -> Face {
        let urgent = inbox.urgent();
        let count = if urgent.state.is_handoff() { urgent.count.min(MANY) } else { 1 };
        Face {
            glyph: inbox.lead().map_or(Glyph::new(State::Idle), Glyph::of).counting(count),
            strip: inbox.agents().iter().map(|agent| agent.tone).collect(),
            paused: inbox.snapshot.paused,
            problem: words::troubles(&inbox.snapshot).next().is_some(),
        }
    }

    /// Stands for the app itself.
    pub fn emblem() -> Face {
        let strip = vec![State::NeedsInput, State::YourTurn, State::Working];
        Face { glyph: Glyph::new(State::NeedsInput), strip, paused: false, problem: false }
    }
}

/// A square of `size` pixels. A `template` is black on clear, for macOS to tint.
pub fn draw(face: &Face, size: u32, template: bool) -> Pixmap {
    let size = size.max(1);
    let mut pixmap = Pixmap::new(size, size).expect("an icon is small and not empty");
    let (unit, palette) = (size as f32 / GRID, &Palette::MID_TONES);
    let ink = |colour| if template { Rgb(0x000000) } else { colour };
    let pixels = |units: f32| (units * unit).round();

    let glyph_size = pixels(13.0) as u32;
    let margin = pixels(2.0) as i32;
    let top = if face.strip.is_empty() { margin } else { 0 };
    face.glyph.draw(&mut pixmap, (margin, top), glyph_size, ink(face.glyph.colour(palette)));

    // Each edge lies on the grid, so that it is still sharp when the tray shrinks the icon.
    let edge = |place: usize| pixels(2.0 + (14.0 * place as f32 / face.strip.len() as f32).round());
    for (place, &tone) in face.strip.iter().enumerate() {
        let mut segment =
            Rect::new(edge(place), pixels(14.0), edge(place + 1) - edge(place) - pixels(1.0), pixels(2.0));
        // A template has no colours, so there only an agent that needs the user has a thick segment.
        if template && !tone.is_handoff() {
            segment = segment.cut_bottom(pixels(1.0));
        }
        Pen::new(&mut pixmap, (0.0, 0.0), 1.0, ink(palette.of(tone)))
            .fill(&rounded(segment, (unit - 1.0).min(unit / 2.0)));
    }

    if face.paused || face.problem {
        let (centre, colour) = ((12.5, 3.5), if face.problem { palette.failed } else { SLATE });
        let mut clearing = Pen::new(&mut pixmap, (0.0, 0.0), unit, SLATE);
        clearing.erase();
        clearing.fill(&circle(centre, 4.1));
        let mut pen = Pen::new(&mut pixmap, (0.0, 0.0), unit, ink(colour));
        pen.fill(&circle(centre, 3.5));
        if template {
            pen.erase();
        }
        pen.dip(Rgb(0xffffff));
        if face.paused { Sign::PAUSE } else { Sign::PROBLEM }.draw(&mut pen, centre, 0.8, 1.0);
    }
    pixmap
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inbox::samples;

    fn faces() -> Vec<Face> {
        let with = |glyph| Face { glyph, strip: vec![State::Idle], paused: false, problem: false };
        let idle = with(Glyph::new(State::Idle));
        let mut faces = vec![Face { paused: true, ..idle.clone() }, Face { problem: true, ..idle.clone() }];
        faces.extend((0..=6).map(|agents| Face { strip: vec![State::Failed; agents], ..idle.clone() }));
        faces.extend([State::Working, State::Stalled].map(Glyph::new).map(with));
        for state in [State::YourTurn, State::Failed, State::NeedsInput] {
            faces.extend((1..=MANY).map(|count| with(Glyph::new(state).counting(count))));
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
    fn it_shows_the_most_urgent_state_and_counts_what_was_seen_but_not_answered() {
        let face = Face::new(&Inbox::new(samples::busy()));
        assert_eq!(face.glyph, Glyph::new(State::NeedsInput).counting(3));
        assert_eq!(face.strip, [State::NeedsInput, State::YourTurn]);
    }
}
