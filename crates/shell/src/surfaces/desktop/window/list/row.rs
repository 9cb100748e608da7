//! What one session looks like in the list: one line, most of which is what it wants.

use aggregator::State;
use jiff::Timestamp;

use super::List;
use super::layout::{self, MARGIN, Target};
use crate::inbox::Row;
use crate::surfaces::desktop::draw::parts::{self, Emphasis, Touch};
use crate::surfaces::desktop::draw::{Canvas, Glyph, Rect, Style};

const GAP: f32 = 12.0;
/// Below this width the excerpt needs the room of the agent's name.
const WIDE: f32 = 700.0;

struct Columns {
    sign: Rect,
    status: Rect,
    label: Rect,
    text: Rect,
    age: Rect,
}

/// `under` is what the pointer is on.
pub fn row(list: &List, canvas: &mut Canvas, area: Rect, row: &Row, under: Option<&Target>, now: Timestamp) {
    let theme = canvas.theme;
    let touch = list.pointer.touch(&Target::Row(row.session.thread()), under);
    let plate = area.inset(MARGIN - 6.0, 0.0);
    if list.is_selected(row) {
        let face = touch.shade(theme.background.mix(theme.accent, 0.09), theme.accent);
        canvas.card(plate, parts::RADIUS, face, theme.background.mix(theme.accent, 0.5));
    } else if touch != Touch::None {
        canvas.fill(plate, parts::RADIUS, touch.shade(theme.background, theme.muted));
    }

    let Columns { sign, status, label, mut text, age } = Columns::of(area);
    let ink = if row.tone == State::Idle { theme.muted } else { theme.text };
    let emphasised =
        |style: Style| if row.session.needs_user() && row.note.is_none() { style.strong() } else { style };
    let small = Style::new(12.0, theme.muted);
    canvas.glyph(Glyph::of(row), sign);
    canvas.text(row.status, status, emphasised(Style::new(12.5, theme.states.of(row.tone))));
    canvas.text(&row.label, label, emphasised(Style::new(13.0, ink)));

    let pointed_at = list.pointer.position.is_some_and(|point| area.contains(point));
    if let Some(key) = layout::dismissable(row).filter(|_| pointed_at) {
        let button = layout::dismiss_button(area);
        parts::button(
            canvas,
            button,
            "Dismiss",
            Emphasis::Plain,
            list.pointer.touch(&Target::Dismiss(key), under),
        );
        text.width = button.x - GAP - text.x;
    } else {
        canvas.text(&row.age(now), age, small.right());
        for aside in [row.agent.filter(|_| area.width >= WIDE), row.note].into_iter().flatten() {
            let width = canvas.measure(aside, text, small);
            canvas.text(aside, text.cut_right(width + GAP), small.right());
        }
    }
    canvas.text(&row.text, text, Style::new(13.0, if row.tone.is_handoff() { ink } else { theme.muted }));
}

/// A session that has left the list, while its place is kept.
pub fn gone(canvas: &mut Canvas, area: Rect, row: &Row) {
    let faint = Style::new(13.0, canvas.theme.muted.mix(canvas.theme.background, 0.35));
    let Columns { label, text, .. } = Columns::of(area);
    canvas.text(&row.label, label, faint);
    canvas.text("No longer listed", text, faint);
}

impl Columns {
    fn of(area: Rect) -> Columns {
        let mut text = area.inset(MARGIN + 4.0, 0.0);
        let sign = text.cut_left(26.0).cut_left(16.0).band(16.0);
        let status = text.cut_left(88.0);
        let label = text.cut_left((area.width * 0.19).min(240.0));
        text.cut_left(GAP);
        Columns { sign, status, label, age: text.cut_right(40.0), text }
    }
}
