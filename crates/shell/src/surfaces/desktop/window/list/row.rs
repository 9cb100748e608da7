//! What one session looks like in the list.

use aggregator::{Session, State};
use jiff::Timestamp;

use super::layout::{self, MARGIN, Target};
use super::{List, usage};
use crate::inbox::words;
use crate::surfaces::desktop::draw::parts::{self, Emphasis, Touch};
use crate::surfaces::desktop::draw::{Canvas, Glyph, Rect, Style};

const COLUMN: f32 = 84.0;
const GAP: f32 = 20.0;
/// Below this width the title needs the room of the context column.
const WIDE: f32 = 620.0;

/// `under` is what the pointer is on.
pub fn row(
    list: &List,
    canvas: &mut Canvas,
    area: Rect,
    session: &Session,
    under: Option<&Target>,
    now: Timestamp,
) {
    let theme = canvas.theme;
    let touch = list.pointer.touch(&Target::Row(session.thread()), under);
    let plate = area.inset(MARGIN - 6.0, 1.0);
    if list.is_selected(session) {
        let face = touch.shade(theme.background.mix(theme.accent, 0.09), theme.accent);
        canvas.card(plate, 9.0, face, theme.background.mix(theme.accent, 0.5));
    } else if touch != Touch::None {
        canvas.fill(plate, 9.0, touch.shade(theme.background, theme.muted));
    }

    let (sign, mut text) = sign_and_text(area);
    let glyph = Glyph::new(session.state, session.acknowledged);
    canvas.glyph(glyph, sign);

    let mut history = text.cut_right(COLUMN);
    text.cut_right(GAP);
    let pointed_at = list.pointer.position.is_some_and(|point| area.contains(point));
    if let Some(key) = layout::dismissable(session).filter(|_| pointed_at) {
        let touch = list.pointer.touch(&Target::Dismiss(key), under);
        parts::button(canvas, layout::dismiss_button(area), "Dismiss", Emphasis::Plain, touch);
    } else {
        canvas.text(
            &words::age(session.since, now),
            history.cut_top(20.0),
            Style::new(12.0, theme.muted).right(),
        );
        timeline(canvas, history.band(10.0), session, now);
    }
    if let Some(context) = session.context.filter(|_| area.width >= WIDE) {
        let mut column = text.cut_right(COLUMN + 4.0);
        text.cut_right(GAP);
        let (label, share) = usage::context(context);
        canvas.text(&label, column.cut_top(20.0), Style::new(12.0, theme.muted).right());
        if let Some(share) = share {
            parts::meter(canvas, column.band(10.0).cut_bottom(4.0), share);
        }
    }

    let at_rest = session.state == State::Idle || session.state.is_handoff() && session.acknowledged;
    let ink = if at_rest { theme.muted } else { theme.text };
    canvas.text(&words::title(session), text.cut_top(20.0), Style::new(14.0, ink));
    let state = Style::new(12.0, glyph.colour(&theme.states));
    let state = if session.is_waiting() { state.strong() } else { state };
    canvas.flow(&capitalised(words::state(session.state, session.reason)), &mut text, state);
    facts(canvas, text, session);
}

/// A session that has left the list, while its place is kept.
pub fn gone(canvas: &mut Canvas, area: Rect, session: &Session) {
    let faint = canvas.theme.muted.mix(canvas.theme.background, 0.35);
    let (_, mut text) = sign_and_text(area);
    canvas.text(&words::title(session), text.cut_top(20.0), Style::new(14.0, faint));
    canvas.text("No longer listed", text, Style::new(12.0, faint));
}

fn sign_and_text(area: Rect) -> (Rect, Rect) {
    let mut text = area.inset(MARGIN + 4.0, 8.0);
    (text.cut_left(34.0).cut_left(20.0).band(20.0), text)
}

/// Each is shaped by itself, so that one in a right-to-left script cannot reorder the others.
fn facts(canvas: &mut Canvas, mut line: Rect, session: &Session) {
    let muted = canvas.theme.muted;
    let place = words::place(session.project.as_deref(), session.host.as_ref());
    let facts = [(session.tool.as_deref(), false), (Some(&*place), false), (session.branch.as_deref(), true)];
    for (fact, is_branch) in facts {
        let Some(fact) = fact.filter(|fact| !fact.is_empty() && line.width > 56.0) else { continue };
        if is_branch {
            line.cut_left(8.0);
            parts::branch(canvas, line.cut_left(16.0), muted);
        } else {
            canvas.fill(line.cut_left(16.0).centred(2.0, 2.0), 1.0, muted);
        }
        // A long tool or project leaves room for what follows.
        let mut room = Rect { width: if is_branch { line.width } else { line.width.min(170.0) }, ..line };
        canvas.flow(fact, &mut room, Style::new(12.0, muted));
        line.cut_left(room.x - line.x);
    }
}

/// Oldest at the left. Height tells the states apart as well as colour.
fn timeline(canvas: &mut Canvas, area: Rect, session: &Session, now: Timestamp) {
    let spans = usage::timeline(&session.recent, now);
    let mut rest = area;
    for (index, &(state, share)) in spans.iter().enumerate() {
        let height = match state {
            State::Idle => 2.0,
            State::Working => 4.0,
            State::Stalled => 6.0,
            State::YourTurn => 8.0,
            State::Failed | State::NeedsInput => 10.0,
        };
        let is_past = index + 1 < spans.len();
        let mut span = rest.cut_left(area.width * share).cut_bottom(height);
        let mut colour = canvas.theme.signs.of(state);
        if is_past {
            span.cut_right(2.0);
            colour = colour.mix(canvas.theme.background, 0.5);
        }
        canvas.fill(span, 2.0, colour);
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
