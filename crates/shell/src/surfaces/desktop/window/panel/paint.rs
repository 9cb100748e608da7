//! What the panel looks like.

use jiff::Timestamp;

use super::{Button, PANEL, Panel};
use crate::inbox::{Card, words};
use crate::surfaces::desktop::draw::parts::{self, Emphasis};
use crate::surfaces::desktop::draw::{Canvas, Glyph, Rect, Style};

pub fn panel(panel: &Panel, canvas: &mut Canvas, now: Timestamp) {
    let Some(card) = &panel.card else { return };
    let theme = canvas.theme;
    canvas.card(PANEL, panel.radius, theme.surface, theme.line.mix(theme.signs.of(card.kind), 0.55));

    let mut message = PANEL.inset(14.0, 12.0).cut_top(70.0);
    canvas.glyph(
        Glyph::new(card.kind),
        message.cut_left(42.0).cut_top(42.0).cut_left(32.0).centred(28.0, 28.0),
    );
    describe(canvas, message, card, now);

    let under = panel.under_pointer();
    for (button, area) in panel.buttons() {
        let (label, touch) = (panel.label(button), panel.pointer.touch(&button, under.as_ref()));
        match button {
            Button::Others => parts::pill(canvas, area, &label, touch),
            Button::Open => parts::button(canvas, area, &label, Emphasis::Primary, touch),
            Button::Dismiss | Button::Snooze => parts::button(canvas, area, &label, Emphasis::Plain, touch),
        }
    }
}

/// Three lines: which session, what has happened, and what it wants.
fn describe(canvas: &mut Canvas, mut area: Rect, card: &Card, now: Timestamp) {
    let theme = canvas.theme;
    let (first, second, third) = match (card.label.as_deref(), &card.thread) {
        (Some(label), Some(_)) => (label, Some(&*card.headline), card.text()),
        (None, Some(_)) => (&*card.headline, None, card.text()),
        (labels, None) => (&*card.headline, card.text(), labels),
    };
    let mut top = area.cut_top(if second.is_some() { 22.0 } else { 42.0 });
    canvas.text(&words::ago(card.since, now), top.cut_right(60.0), Style::new(12.0, theme.muted).right());
    canvas.text(first, top, Style::new(15.0, theme.text).strong());

    if let Some(second) = second {
        let mut line = area.cut_top(20.0);
        canvas.flow(second, &mut line, Style::new(12.5, theme.states.of(card.kind)).strong());
        if let Some(title) = card.title.as_deref().filter(|_| card.excerpt.is_some()) {
            parts::dot(canvas, &mut line);
            canvas.text(title, line, Style::new(12.5, theme.muted));
        }
    }
    canvas.text(third.unwrap_or_default(), area.cut_bottom(24.0), Style::new(13.5, theme.text));
}
