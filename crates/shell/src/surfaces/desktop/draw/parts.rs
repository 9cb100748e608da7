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

/// A button that is a short label on a tinted ground.
pub fn pill(canvas: &mut Canvas, area: Rect, label: &str, touch: Touch) {
    let (theme, area) = (canvas.theme, area.band(24.0));
    canvas.fill(area, 12.0, touch.shade(theme.surface.mix(theme.accent, 0.18), theme.accent));
    canvas.text(label, area, Style::new(12.0, theme.text).strong().centred());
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

/// Parts two texts, at the left of `line`. Each text is shaped by itself, so that one in a right-to-left
/// script cannot reorder the others.
pub fn dot(canvas: &mut Canvas, line: &mut Rect) {
    canvas.fill(line.cut_left(16.0).centred(2.0, 2.0), 1.0, canvas.theme.muted);
}
