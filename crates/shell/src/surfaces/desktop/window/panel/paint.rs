//! What the panel looks like.

use jiff::Timestamp;
use notifier::Alert;

use super::{AREA, BUTTONS, Button, Panel};
use crate::inbox::words;
use crate::surfaces::desktop::draw::parts::{self, Emphasis};
use crate::surfaces::desktop::draw::{Canvas, Glyph, Rect, Style};

pub fn panel(panel: &Panel, canvas: &mut Canvas, now: Timestamp) {
    let Some((alert, queue)) = panel.alerts.split_first() else { return };
    let theme = canvas.theme;
    let colour = theme.signs.of(alert.kind);
    canvas.card(AREA, panel.radius, theme.surface, theme.line.mix(colour, 0.55));

    let mut content = AREA.inset(14.0, 14.0);
    let mut message = content.cut_top(64.0);
    let sign = message.cut_left(46.0).cut_top(44.0).cut_left(38.0).centred(30.0, 30.0);
    canvas.glyph(Glyph::new(alert.kind, false), sign);
    describe(canvas, message, alert, now);

    let under = panel.under_pointer();
    for (button, area) in BUTTONS {
        let (label, emphasis) = match button {
            Button::Dismiss => ("Dismiss", Emphasis::Plain),
            Button::Snooze => ("Snooze", Emphasis::Plain),
            Button::Open => ("Open thread", Emphasis::Primary),
        };
        parts::button(canvas, area, label, emphasis, panel.pointer.touch(&button, under.as_ref()));
    }
    if !queue.is_empty() {
        let (_, first) = BUTTONS[0];
        let area = Rect { x: content.x, width: first.x - content.x, ..first };
        parts::pill(canvas, area, &format!("+{} waiting", queue.len()));
    }
}

fn describe(canvas: &mut Canvas, mut area: Rect, alert: &Alert, now: Timestamp) {
    let theme = canvas.theme;
    let small = Style::new(12.0, theme.muted);
    let place = words::place(alert.project.as_deref(), alert.host.as_ref());
    let lines = if alert.title.is_none() && place.is_empty() { 2 } else { 1 };

    let mut top = area.cut_top(22.0 * lines as f32);
    let age = top.cut_right(60.0).cut_top(22.0);
    canvas.text(&words::ago(alert.since, now), age, small.right());
    canvas.text(&words::headline(alert), top, Style::new(15.0, theme.text).strong().wrapped(lines));
    if let Some(title) = &alert.title {
        canvas.text(title, area.cut_top(22.0), Style::new(14.0, theme.text));
    }
    canvas.text(&place, area.cut_top(20.0), small);
}
