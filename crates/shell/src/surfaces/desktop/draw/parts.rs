//! The controls that the windows share.

use super::shape::{circle, line};
use super::{Canvas, Rect, Rgb, Style};

/// What the pointer is doing to a control.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    None,
    Hovered,
    Pressed,
}

#[derive(Debug, Clone, Copy)]
pub enum Emphasis {
    Primary,
    Plain,
}

pub const RADIUS: f32 = 7.0;

impl Touch {
    pub fn shade(self, colour: Rgb, towards: Rgb) -> Rgb {
        match self {
            Touch::None => colour,
            Touch::Hovered => colour.mix(towards, 0.06),
            Touch::Pressed => colour.mix(towards, 0.12),
        }
    }
}

pub fn button(canvas: &mut Canvas, area: Rect, label: &str, emphasis: Emphasis, touch: Touch) {
    let theme = canvas.theme;
    let (face, border, style) = match emphasis {
        Emphasis::Primary => (theme.accent, theme.accent, Style::new(13.0, theme.on_accent).strong()),
        Emphasis::Plain => (theme.button, theme.line, Style::new(13.0, theme.text)),
    };
    canvas.card(area, RADIUS, touch.shade(face, theme.text), touch.shade(border, theme.text));
    canvas.text(label, area, style.centred());
}

/// A label and a switch.
pub fn toggle(canvas: &mut Canvas, mut area: Rect, label: &str, on: bool, touch: Touch) {
    let theme = canvas.theme;
    let mut track = area.cut_right(34.0).band(20.0);
    area.cut_right(8.0);
    canvas.text(label, area, Style::new(13.0, theme.text).right());
    let colour = if on { theme.accent } else { theme.line.mix(theme.muted, 0.4) };
    canvas.fill(track, 10.0, touch.shade(colour, theme.text));
    let knob = if on { track.cut_right(20.0) } else { track.cut_left(20.0) };
    canvas.fill(knob.inset(3.0, 3.0), 7.0, theme.on_accent);
}

/// A bar that is `share` full, from 0 to 1, and changes colour as it runs out.
pub fn meter(canvas: &mut Canvas, area: Rect, share: f32) {
    let theme = canvas.theme;
    let colour = match share {
        0.9.. => theme.signs.failed,
        0.75.. => theme.signs.needs_input,
        _ => theme.muted,
    };
    let track = area.band(4.0);
    canvas.fill(track, 2.0, theme.line);
    canvas.fill(Rect { width: track.width * share.clamp(0.0, 1.0), ..track }, 2.0, colour);
}

/// A short label on a tinted ground, at the left of `area`.
pub fn pill(canvas: &mut Canvas, area: Rect, label: &str) {
    let theme = canvas.theme;
    let style = Style::new(12.0, theme.text).strong().centred();
    let area = Rect { width: canvas.measure(label, area, style) + 18.0, ..area.band(22.0) };
    canvas.fill(area, 11.0, theme.surface.mix(theme.accent, 0.18));
    canvas.text(label, area, style);
}

pub fn cross(canvas: &mut Canvas, area: Rect, colour: Rgb) {
    let mut pen = canvas.pen(area, colour);
    for y in [-3.5, 3.5] {
        pen.stroke(&line(&[(-3.5, y), (3.5, -y)], 0.0), 1.4);
    }
}

pub fn magnifier(canvas: &mut Canvas, area: Rect, colour: Rgb) {
    let mut pen = canvas.pen(area, colour);
    pen.stroke(&circle((-1.0, -1.0), 4.5), 1.4);
    pen.stroke(&line(&[(2.5, 2.5), (5.5, 5.5)], 0.0), 1.4);
}

/// The sign for a git branch.
pub fn branch(canvas: &mut Canvas, area: Rect, colour: Rgb) {
    let mut pen = canvas.pen(area, colour);
    for centre in [(-2.5, -4.0), (-2.5, 4.0), (3.0, -2.5)] {
        pen.fill(&circle(centre, 1.6));
    }
    pen.stroke(&line(&[(-2.5, -4.0), (-2.5, 4.0)], 0.0), 1.0);
    pen.stroke(&line(&[(3.0, -2.5), (3.0, 1.5), (-2.5, 1.5)], 3.0), 1.0);
}
