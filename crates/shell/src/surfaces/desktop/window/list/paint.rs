//! What the list looks like around its rows.

use aggregator::State;
use jiff::Timestamp;

use super::layout::{DISMISS_ALL, Layout, MARGIN, Note, QUIT, Target};
use super::lines::Line;
use super::{List, details, row};
use crate::surfaces::desktop::draw::parts::{self, Emphasis, RADIUS};
use crate::surfaces::desktop::draw::{Canvas, Glyph, Rect, Rgb, Style};

pub fn list(list: &List, canvas: &mut Canvas, now: Timestamp) {
    let (theme, layout, under) = (canvas.theme, list.layout(), list.under_pointer());
    let (body, under) = (layout.body, under.as_ref());
    canvas.clear(theme.background);

    // The bars are painted afterwards, over whatever overflows the body.
    for (line, area) in list.placed(body).filter(|(_, area)| area.bottom() > body.y && area.y < body.bottom())
    {
        match line {
            Line::Heading(group, count) => heading(canvas, area, &group.to_string(), Some(*count)),
            Line::Newcomers => heading(canvas, area, "Just arrived", None),
            Line::Row(row) => row::row(list, canvas, area, row, under, now),
            Line::Gone(row) => row::gone(canvas, area, row),
        }
    }
    if list.lines.is_empty() {
        empty_state(list, canvas, body);
    }
    if let Some((_, thumb)) = list.scrollbar(body) {
        let touch = list.pointer.touch(&Target::Scrollbar, under);
        canvas.fill(thumb.inset(3.0, 0.0), 2.0, touch.shade(theme.line.mix(theme.muted, 0.35), theme.text));
    }

    header(list, canvas, &layout, under);
    for (what, area) in &layout.notes {
        note(canvas, *area, what);
    }
    details(list, canvas, layout.details, now);
    footer(list, canvas, layout.footer);
}

fn header(list: &List, canvas: &mut Canvas, layout: &Layout, under: Option<&Target>) {
    let theme = canvas.theme;
    let mut bar = layout.header;
    canvas.fill(bar.cut_bottom(1.0), 0.0, theme.line);
    canvas.fill(bar, 0.0, theme.surface);

    let mut field = layout.filter;
    if list.any_waiting() {
        let touch = list.pointer.touch(&Target::DismissAll, under);
        parts::button(canvas, layout.dismiss_all, DISMISS_ALL, Emphasis::Plain, touch);
    } else {
        field.width = layout.dismiss_all.right() - field.x;
    }
    parts::button(canvas, layout.quit, QUIT, Emphasis::Plain, list.pointer.touch(&Target::Quit, under));
    parts::toggle(
        canvas,
        layout.alerts,
        "Alerts",
        !list.is_paused(),
        list.pointer.touch(&Target::Alerts, under),
    );

    canvas.card(
        field,
        RADIUS,
        theme.background,
        if list.filter.is_empty() { theme.line } else { theme.accent },
    );
    parts::magnifier(canvas, field.cut_left(32.0), theme.muted);
    field.cut_right(8.0);
    if list.filter.is_empty() {
        canvas.text("Type to filter", field, Style::new(13.0, theme.muted));
    } else {
        canvas.flow(&list.filter, &mut field, Style::new(13.0, theme.text));
        canvas.fill(Rect { width: 1.5, ..field.band(16.0) }, 0.0, theme.accent);
    }
}

fn heading(canvas: &mut Canvas, area: Rect, label: &str, count: Option<usize>) {
    let (theme, mut line) = (canvas.theme, area.inset(MARGIN + 4.0, 0.0).cut_bottom(22.0));
    canvas.flow(label, &mut line, Style::new(12.0, theme.text).strong());
    line.cut_left(6.0);
    canvas.flow(
        &count.map(|count| count.to_string()).unwrap_or_default(),
        &mut line,
        Style::new(12.0, theme.muted),
    );
    line.cut_left(10.0);
    canvas.fill(line.band(1.0), 0.0, theme.line.mix(theme.background, 0.4));
}

fn empty_state(list: &List, canvas: &mut Canvas, body: Rect) {
    let (title, advice) = if list.inbox.rows.is_empty() {
        (
            "No sessions yet",
            "Start a coding agent and it appears here. If a session is missing, run “yourturn doctor”.",
        )
    } else {
        (
            "No session matches",
            "The filter looks at repositories, branches, excerpts, titles and states. Esc clears it.",
        )
    };
    let theme = canvas.theme;
    let mut area = body.centred(380.0, 124.0);
    let states = [State::Working, State::NeedsInput, State::YourTurn];
    let mut signs = area.cut_top(48.0).centred(40.0 * states.len() as f32, 28.0);
    for state in states {
        canvas.glyph(Glyph::new(state), signs.cut_left(40.0).centred(28.0, 28.0));
    }
    canvas.text(title, area.cut_top(32.0), Style::new(16.0, theme.text).strong().centred());
    canvas.text(advice, area, Style::new(13.0, theme.muted).centred().wrapped(2));
}

fn note(canvas: &mut Canvas, area: Rect, note: &Note) {
    let theme = canvas.theme;
    let colour = match note {
        Note::Notice(_) => theme.signs.working,
        Note::Pause(_) => theme.signs.needs_input,
        Note::Problem(_) => theme.signs.failed,
    };
    let mut line = bottom_bar(canvas, area, theme.surface.mix(colour, 0.1));
    canvas.fill(line.cut_left(16.0).cut_left(8.0).band(8.0), 4.0, colour);
    if matches!(note, Note::Notice(_)) {
        parts::cross(canvas, line.cut_right(24.0).cut_right(12.0), theme.muted);
    }
    canvas.text(note.text(), line, Style::new(12.0, theme.text).wrapped(2));
}

fn details(list: &List, canvas: &mut Canvas, area: Rect, now: Timestamp) {
    let theme = canvas.theme;
    let mut line = bottom_bar(canvas, area, theme.surface).cut_bottom(24.0);
    for (place, fact) in list.selection().iter().flat_map(|row| details::of(row, now)).enumerate() {
        if place > 0 && line.width > 0.0 {
            parts::dot(canvas, &mut line);
        }
        // A long title leaves room for what follows.
        let mut room = Rect { width: line.width.min(area.width / 2.5), ..line };
        canvas.flow(&fact, &mut room, Style::new(12.0, theme.muted));
        line.cut_left(room.x - line.x);
    }
}

fn footer(list: &List, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let small = Style::new(12.0, theme.muted);
    canvas.fill(area, 0.0, theme.surface);
    let mut line = area.inset(MARGIN + 4.0, 0.0);
    for (place, count) in list.inbox.counts().0.into_iter().enumerate() {
        if place > 0 && line.width > 0.0 {
            parts::dot(canvas, &mut line);
        }
        canvas.flow(&count.to_string(), &mut line, Style::new(12.0, theme.states.of(count.tone)).strong());
    }

    let selection = list.selection();
    let hints = [
        Some(("Esc", if list.filter.is_empty() { "close" } else { "clear" })),
        selection.map(|_| ("Enter", "open")),
        selection.filter(|row| row.session.is_waiting()).map(|_| ("Del", "dismiss")),
    ];
    let cap = Style::new(11.0, theme.muted).centred();
    for (key, verb) in hints.into_iter().flatten() {
        let (key_width, verb_width) =
            (canvas.measure(key, area, cap) + 10.0, canvas.measure(verb, area, small) + 6.0);
        if line.width < key_width + verb_width + MARGIN {
            break;
        }
        canvas.text(verb, line.cut_right(verb_width), small.right());
        let keycap = line.cut_right(key_width).band(18.0);
        canvas.card(keycap, 4.0, theme.background, theme.line);
        canvas.text(key, keycap, cap);
        line.cut_right(14.0);
    }
}

/// Returns the room for its contents.
fn bottom_bar(canvas: &mut Canvas, mut area: Rect, colour: Rgb) -> Rect {
    canvas.fill(area.cut_top(1.0), 0.0, canvas.theme.line);
    canvas.fill(area, 0.0, colour);
    area.inset(MARGIN + 4.0, 0.0)
}
