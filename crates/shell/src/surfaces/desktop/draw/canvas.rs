//! One frame. It takes logical pixels, and snaps every edge to a real one so that it is sharp at any scale.

use tiny_skia::{Color, Pixmap};

use super::shape::{Pen, rounded};
use super::{Fonts, Glyph, Rect, Rgb, Style, Theme};

pub struct Canvas<'a> {
    pub theme: &'static Theme,
    pixmap: &'a mut Pixmap,
    fonts: &'a mut Fonts,
    scale: f32,
}

impl<'a> Canvas<'a> {
    pub fn new(
        pixmap: &'a mut Pixmap,
        fonts: &'a mut Fonts,
        scale: f32,
        theme: &'static Theme,
    ) -> Canvas<'a> {
        Canvas { theme, pixmap, fonts, scale }
    }

    pub fn clear(&mut self, colour: Rgb) {
        let [red, green, blue] = colour.channels();
        self.pixmap.fill(Color::from_rgba8(red, green, blue, u8::MAX));
    }

    pub fn fill(&mut self, area: Rect, radius: f32, colour: Rgb) {
        let shape = rounded(self.snap(area), radius * self.scale);
        Pen::new(self.pixmap, (0.0, 0.0), 1.0, colour).fill(&shape);
    }

    /// A filled shape with a hairline border.
    pub fn card(&mut self, area: Rect, radius: f32, colour: Rgb, border: Rgb) {
        self.fill(area, radius, border);
        let hairline = self.scale.floor().max(1.0);
        let inner =
            rounded(self.snap(area).inset(hairline, hairline), (radius * self.scale - hairline).max(0.0));
        Pen::new(self.pixmap, (0.0, 0.0), 1.0, colour).fill(&inner);
    }

    /// A pen whose grid is logical pixels from the centre of `area`.
    pub fn pen(&mut self, area: Rect, colour: Rgb) -> Pen<'_> {
        let centre = self.snap(area).centre();
        Pen::new(self.pixmap, centre, self.scale, colour)
    }

    /// Fills the square `area`.
    pub fn glyph(&mut self, glyph: Glyph, area: Rect) {
        let Rect { x, y, width, .. } = self.snap(area);
        glyph.draw(self.pixmap, (x as i32, y as i32), width as u32, glyph.colour(&self.theme.signs));
    }

    pub fn text(&mut self, text: &str, area: Rect, style: Style) {
        let area = self.snap(area);
        if area.width >= SLIVER * self.scale {
            self.fonts.draw(self.pixmap, text, area, style.scaled(self.scale));
        }
    }

    /// Writes at the left of `line`, and cuts off what that took.
    pub fn flow(&mut self, text: &str, line: &mut Rect, style: Style) {
        self.text(text, *line, style);
        line.cut_left(self.measure(text, *line, style));
    }

    /// The width that `text` would take in `area`.
    pub fn measure(&mut self, text: &str, area: Rect, style: Style) -> f32 {
        (self.fonts.measure(text, self.snap(area).width, style.scaled(self.scale)) / self.scale).ceil()
    }

    fn snap(&self, area: Rect) -> Rect {
        let [x, y, right, bottom] =
            [area.x, area.y, area.right(), area.bottom()].map(|edge| (edge * self.scale).round());
        Rect::new(x, y, right - x, bottom - y)
    }
}

/// Narrower than this, there is no room even for an ellipsis.
const SLIVER: f32 = 14.0;
