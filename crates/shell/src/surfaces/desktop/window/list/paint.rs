//! What the list looks like around its rows.

use adapters::Provider;
use aggregator::State;
use jiff::Timestamp;

use super::layout::{Layout, MARGIN, Note, Target};
use super::lines::Line;
use super::{List, row, usage};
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
            Line::Heading(provider) => provider_heading(list, canvas, area, *provider, now),
            Line::Newcomers => _ = heading(canvas, area, "Just arrived"),
            Line::Row(session) => row::row(list, canvas, area, session, under, now),
            Line::Gone(session) => row::gone(canvas, area, session),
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
    footer(list, canvas, layout.footer);
}

fn header(list: &List, canvas: &mut Canvas, layout: &Layout, under: Option<&Target>) {
    let theme = canvas.theme;
    let mut bar = layout.header;
    canvas.fill(bar.cut_bottom(1.0), 0.0, theme.line);
    canvas.fill(bar, 0.0, theme.surface);

    let mut field = layout.filter;
    if list.any_waiting() {
        let touch = list.pointer.touch(&Target::AcknowledgeAll, under);
        parts::button(canvas, layout.acknowledge_all, "Acknowledge all", Emphasis::Plain, touch);
    } else {
        field.width = layout.acknowledge_all.right() - field.x;
    }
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

/// Returns the rest of its line.
fn heading(canvas: &mut Canvas, area: Rect, label: &str) -> Rect {
    let mut line = area.inset(MARGIN + 4.0, 0.0).cut_bottom(30.0);
    canvas.flow(label, &mut line, Style::new(13.0, canvas.theme.text).strong());
    line
}

fn provider_heading(list: &List, canvas: &mut Canvas, area: Rect, provider: Provider, now: Timestamp) {
    const LIMIT_WIDTH: f32 = 164.0;
    let small = Style::new(12.0, canvas.theme.muted);
    let mut line = heading(canvas, area, provider.label());
    line.cut_left(8.0);
    let count = list.rows().filter(|session| session.provider == provider).count();
    canvas.flow(&count.to_string(), &mut line, small);

    let limits = usage::rate_limits(list.sessions(), provider, now);
    for limit in limits.iter().take((line.width / LIMIT_WIDTH) as usize).rev() {
        let mut cell = line.cut_right(LIMIT_WIDTH);
        parts::meter(canvas, cell.cut_right(52.0), limit.used_percent as f32 / 100.0);
        cell.cut_right(8.0);
        canvas.text(&format!("{} {:.0}%", usage::limit_name(limit), limit.used_percent), cell, small.right());
    }
}

fn empty_state(list: &List, canvas: &mut Canvas, body: Rect) {
    let (title, advice) = if list.sessions().is_empty() {
        let programs: Vec<_> = Provider::ALL.iter().map(|provider| provider.name()).collect();
        let programs = programs.join(" or ");
        let advice =
            format!("Start {programs} and it appears here. If a session is missing, run “yourturn doctor”.");
        ("No sessions yet", advice)
    } else {
        (
            "No session matches",
            "The filter looks at titles, projects, branches, tools and states. Esc clears it.".to_owned(),
        )
    };
    let theme = canvas.theme;
    let mut area = body.centred(380.0, 124.0);
    let states = [State::Working, State::NeedsInput, State::YourTurn];
    let mut signs = area.cut_top(48.0).centred(40.0 * states.len() as f32, 28.0);
    for state in states {
        canvas.glyph(Glyph::new(state, false), signs.cut_left(40.0).centred(28.0, 28.0));
    }
    canvas.text(title, area.cut_top(32.0), Style::new(16.0, theme.text).strong().centred());
    canvas.text(&advice, area, Style::new(13.0, theme.muted).centred().wrapped(2));
}

fn note(canvas: &mut Canvas, area: Rect, note: &Note) {
    let theme = canvas.theme;
    let (text, colour) = match note {
        Note::Notice(text) => (text.as_str(), theme.signs.working),
        Note::Paused => {
            ("Alerts are paused. Whatever still waits will alert when you resume.", theme.signs.needs_input)
        }
        Note::Problem(text) => (text.as_str(), theme.signs.failed),
    };
    let mut line = bottom_bar(canvas, area, theme.surface.mix(colour, 0.1));
    canvas.fill(line.cut_left(16.0).cut_left(8.0).band(8.0), 4.0, colour);
    if matches!(note, Note::Notice(_)) {
        parts::cross(canvas, line.cut_right(24.0).cut_right(12.0), theme.muted);
    }
    canvas.text(text, line, Style::new(12.0, theme.text).wrapped(2));
}

fn footer(list: &List, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let small = Style::new(12.0, theme.muted);
    let mut line = bottom_bar(canvas, area, theme.surface);
    let summary = match list.sessions().iter().filter(|session| session.is_waiting()).count() {
        0 => "Nothing needs you".to_owned(),
        waiting => format!("{waiting} waiting for you"),
    };
    canvas.flow(
        &summary,
        &mut line,
        if list.any_waiting() { Style::new(12.0, theme.text).strong() } else { small },
    );

    let selection = list.selection();
    let hints = [
        Some(("Esc", if list.filter.is_empty() { "close" } else { "clear" })),
        selection.map(|_| ("Enter", "open")),
        selection.filter(|session| session.is_waiting()).map(|_| ("Del", "dismiss")),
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
