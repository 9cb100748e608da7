//! Text in the system's fonts, in any script. It is only ever text: there is no markup to escape.

use std::collections::HashMap;

use anyhow::{Context, Result};
use cosmic_text::{
    Align, Attrs, Buffer, Color, Ellipsize, EllipsizeHeightLimit, FontSystem, Metrics, Shaping, SwashCache,
    Weight, Wrap,
};
use tiny_skia::{Pixmap, PremultipliedColorU8};

use super::{Rect, Rgb};
use crate::inbox::text::plain;

pub struct Fonts {
    system: FontSystem,
    strong: Weight,
    glyphs: SwashCache,
    shaped: HashMap<Request, Buffer>,
}

#[derive(Debug, Clone, Copy)]
pub struct Style {
    size: f32,
    colour: Rgb,
    strong: bool,
    /// How much of the spare width goes to the left of the text.
    indent: f32,
    lines: usize,
}

/// All that shaping depends on. Lengths are in 64ths of a pixel.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Request {
    text: String,
    size: u32,
    width: u32,
    strong: bool,
    lines: usize,
}

/// The first that is installed is used.
const FAMILIES: &[&str] = if cfg!(target_os = "macos") {
    &["Helvetica Neue", "Helvetica"]
} else if cfg!(windows) {
    &["Segoe UI", "Tahoma"]
} else {
    &[
        "Inter",
        "Adwaita Sans",
        "Ubuntu Sans",
        "Noto Sans",
        "Cantarell",
        "Ubuntu",
        "Liberation Sans",
        "DejaVu Sans",
    ]
};

const LINE_HEIGHT: f32 = 1.4;
/// The height of a capital, as a share of the size. Capitals are what the eye centres.
const CAPITAL: f32 = 0.72;
const SHAPED_LIMIT: usize = 512;
/// In bytes. It is more than the widest window shows.
const LONGEST_TEXT: usize = 1_000;

impl Fonts {
    pub fn load() -> Result<Fonts> {
        let mut system = FontSystem::new();
        let fonts = system.db_mut();
        let faces =
            || fonts.faces().flat_map(|face| face.families.iter().map(|(name, _)| (&**name, face.weight)));
        let preferred = FAMILIES.iter().copied().find(|&family| faces().any(|(name, _)| name == family));
        let family =
            preferred.or_else(|| Some(faces().next()?.0)).context("no font is installed")?.to_owned();
        let has_semibold = faces().any(|face| face == (&family, Weight::SEMIBOLD));
        fonts.set_sans_serif_family(family);
        let strong = if has_semibold { Weight::SEMIBOLD } else { Weight::BOLD };
        Ok(Fonts { system, strong, glyphs: SwashCache::new(), shaped: HashMap::new() })
    }

    /// The width in pixels of `text`, cut to fit `room`.
    pub(super) fn measure(&mut self, text: &str, room: f32, style: Style) -> f32 {
        let request = self.shape(text, room, style);
        self.shaped[&request].layout_runs().map(|run| run.line_w).fold(0.0, f32::max)
    }

    /// Draws `text` across the middle of `area`, which is in pixels, with an ellipsis if it does not fit.
    pub(super) fn draw(&mut self, pixmap: &mut Pixmap, text: &str, area: Rect, style: Style) {
        let request = self.shape(text, area.width, style);
        let buffer = &self.shaped[&request];
        let [red, green, blue] = style.colour.channels();
        let pitch = style.size * LINE_HEIGHT;
        let above_middle = (buffer.layout_runs().count() as f32 - 1.0) / 2.0;
        for (index, run) in buffer.layout_runs().enumerate() {
            // A baseline of our own, because a fallback font would move the one in `run`.
            let baseline =
                area.centre().1 + (index as f32 - above_middle) * pitch + style.size * CAPITAL / 2.0;
            // cosmic-text can start the last line with the space at which it wrapped.
            let space = run.glyphs.first().filter(|first| run.text.get(first.start..first.end) == Some(" "));
            let space = space.filter(|_| index > 0 && !run.rtl).map_or(0.0, |space| space.w);
            let left = area.x - space + (area.width - run.line_w + space).max(0.0) * style.indent;
            for glyph in run.glyphs {
                let glyph = glyph.physical((left.round(), baseline.round()), 1.0);
                let ink = Color::rgb(red, green, blue);
                self.glyphs.with_pixels(&mut self.system, glyph.cache_key, ink, |x, y, colour| {
                    // A pile of combining marks must not climb into the lines around it.
                    if ((glyph.y + y) as f32 - baseline).abs() < pitch {
                        blend(pixmap, glyph.x + x, glyph.y + y, colour);
                    }
                });
            }
        }
    }

    fn shape(&mut self, text: &str, width: f32, Style { size, strong, lines, .. }: Style) -> Request {
        let fixed = |length: f32| (length * 64.0) as u32;
        let text = plain(&text[..text.floor_char_boundary(LONGEST_TEXT)]);
        // The fonts of other scripts often have one weight.
        let strong =
            strong && text.chars().all(|letter| matches!(letter, ..'\u{530}' | '\u{2000}'..'\u{2070}'));
        let request = Request { text, size: fixed(size), width: fixed(width), strong, lines };
        if self.shaped.len() > SHAPED_LIMIT {
            self.shaped.clear();
        }
        if !self.shaped.contains_key(&request) {
            let attrs = Attrs::new().weight(if strong { self.strong } else { Weight::NORMAL });
            let mut buffer = Buffer::new_empty(Metrics::relative(size, LINE_HEIGHT));
            buffer.set_size(Some(width), None);
            buffer.set_wrap(if lines > 1 { Wrap::WordOrGlyph } else { Wrap::None });
            buffer.set_ellipsize(Ellipsize::End(EllipsizeHeightLimit::Lines(lines)));
            buffer.set_text(&request.text, &attrs, Shaping::Advanced, Some(Align::Left));
            buffer.shape_until_scroll(&mut self.system, false);
            self.shaped.insert(request.clone(), buffer);
        }
        request
    }
}

impl Style {
    pub fn new(size: f32, colour: Rgb) -> Style {
        Style { size, colour, strong: false, indent: 0.0, lines: 1 }
    }

    pub fn strong(self) -> Style {
        Style { strong: true, ..self }
    }

    pub fn centred(self) -> Style {
        Style { indent: 0.5, ..self }
    }

    pub fn right(self) -> Style {
        Style { indent: 1.0, ..self }
    }

    pub fn wrapped(self, lines: usize) -> Style {
        Style { lines, ..self }
    }

    pub(super) fn scaled(self, scale: f32) -> Style {
        Style { size: self.size * scale, ..self }
    }
}

/// Text always lies on something opaque.
fn blend(pixmap: &mut Pixmap, x: i32, y: i32, ink: Color) {
    let (width, height) = (pixmap.width() as i32, pixmap.height() as i32);
    if ink.a() == 0 || x < 0 || x >= width || y < 0 || y >= height {
        return;
    }
    let pixel = &mut pixmap.pixels_mut()[(y * width + x) as usize];
    let cover = u32::from(ink.a());
    let over = |ink: u8, paper: u8| ((u32::from(ink) * cover + u32::from(paper) * (255 - cover)) / 255) as u8;
    let (red, green, blue) =
        (over(ink.r(), pixel.red()), over(ink.g(), pixel.green()), over(ink.b(), pixel.blue()));
    *pixel = PremultipliedColorU8::from_rgba(red, green, blue, u8::MAX).unwrap_or(*pixel);
}
