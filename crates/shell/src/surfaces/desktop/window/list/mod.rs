//! The session list: every session by provider, with a filter.
//!
//! Invariant: a row never moves while the pointer is on the rows. They are sorted again when it leaves,
//! or when the user turns to the keyboard.

mod layout;
mod lines;
mod paint;
mod row;
#[cfg(test)]
mod tests;
mod usage;

use std::sync::Arc;
use std::time::Duration;

use aggregator::{Session, Snapshot, Thread};
use jiff::Timestamp;
use layout::Target;
use lines::Line;
use winit::keyboard::NamedKey;

use super::input::{Input, Pointer, is_reflex};
use super::protocol::ToWindow;
use super::{Reaction, SLOW_TICK, View};
use crate::surfaces::desktop::action::Action;
use crate::surfaces::desktop::draw::Canvas;

#[derive(Default)]
pub struct List {
    snapshot: Option<Snapshot>,
    notice: Option<String>,
    filter: String,
    lines: Vec<Line>,
    /// Follows its session, so that Enter never opens a row that slid into its place.
    selected: Option<Thread>,
    scroll: f32,
    size: (f32, f32),
    pointer: Pointer<Target>,
    clicked: Option<Timestamp>,
}

pub const SIZE: (f32, f32) = (760.0, 560.0);
pub const MIN_SIZE: (f32, f32) = (460.0, 340.0);

/// How many rows Page Up and Page Down move.
const PAGE: isize = 6;
const FILTER_BYTES: usize = 120;

impl View for List {
    fn receive(&mut self, message: ToWindow, _: Timestamp) {
        match message {
            ToWindow::Sessions { snapshot, .. } => {
                let first = self.snapshot.replace(snapshot).is_none();
                self.arrange();
                if first {
                    self.select_most_urgent();
                }
            }
            ToWindow::Notice(notice) => self.notice = Some(notice).filter(|notice| !notice.is_empty()),
            ToWindow::Alerts { .. } | ToWindow::Raise => {}
        }
    }

    fn handle(&mut self, input: Input, now: Timestamp) -> Option<Reaction> {
        match input {
            Input::Resized(width, height) if self.size != (width, height) => {
                self.size = (width, height);
                self.reveal_selection();
            }
            Input::Resized(..) => {}
            Input::Pointer(position) => {
                let was_held = self.is_held();
                self.pointer.position = position;
                self.drag_scrollbar();
                if was_held && !self.is_held() {
                    self.arrange();
                }
            }
            Input::Press => {
                // A double click opens one thread, and does not open the row that it has just dismissed.
                let repeats = self.clicked.is_some_and(|clicked| is_reflex(clicked, now));
                let on_row = |target: &Target| matches!(target, Target::Row(_) | Target::Dismiss(_));
                self.pointer.pressed = self.under_pointer().filter(|target| !(repeats && on_row(target)));
                self.drag_scrollbar();
            }
            Input::Release => {
                let target = self.pointer.release(self.under_pointer())?;
                self.clicked = Some(now);
                return self.click(target).map(Reaction::Ask);
            }
            Input::Scroll(distance) => self.scroll_to(self.scroll + distance),
            Input::Key(key) => return self.press_key(key),
            Input::Text(text) => self.edit_filter(|filter| {
                filter.extend(text.chars().filter(|c| !c.is_control()));
                filter.truncate(filter.floor_char_boundary(FILTER_BYTES));
            }),
            Input::Close => return Some(Reaction::Close),
        }
        None
    }

    fn is_wanted(&self) -> bool {
        self.snapshot.is_some()
    }

    fn stale_after(&self, now: Timestamp) -> Duration {
        let counts_seconds = self.rows().any(|session| now.duration_since(session.since).as_secs() < 60);
        if counts_seconds { Duration::from_secs(1) } else { SLOW_TICK }
    }

    fn paint(&self, canvas: &mut Canvas, now: Timestamp) {
        paint::list(self, canvas, now);
    }
}

impl List {
    fn click(&mut self, target: Target) -> Option<Action> {
        match target {
            Target::Row(thread) => {
                self.selected = Some(thread);
                self.selection().map(Action::open)
            }
            Target::Dismiss(key) => Some(Action::Dismiss(key)),
            Target::AcknowledgeAll => Some(Action::AcknowledgeAll),
            Target::Alerts if self.is_paused() => Some(Action::Resume),
            Target::Alerts => Some(Action::Pause(None)),
            Target::Notice => {
                self.notice = None;
                self.scroll_to(self.scroll);
                None
            }
            Target::Scrollbar => None,
        }
    }

    fn press_key(&mut self, key: NamedKey) -> Option<Reaction> {
        match key {
            NamedKey::Enter => return self.selection().map(Action::open).map(Reaction::Ask),
            NamedKey::Delete => {
                return self
                    .selection()
                    .and_then(layout::dismissable)
                    .map(Action::Dismiss)
                    .map(Reaction::Ask);
            }
            NamedKey::Escape if self.filter.is_empty() => return Some(Reaction::Close),
            NamedKey::Escape => self.edit_filter(String::clear),
            NamedKey::Backspace => self.edit_filter(|filter| _ = filter.pop()),
            NamedKey::ArrowUp => self.move_selection(-1),
            NamedKey::ArrowDown => self.move_selection(1),
            NamedKey::PageUp => self.move_selection(-PAGE),
            NamedKey::PageDown => self.move_selection(PAGE),
            NamedKey::Home => self.move_selection(isize::MIN),
            NamedKey::End => self.move_selection(isize::MAX),
            _ => {}
        }
        None
    }

    fn edit_filter(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.filter);
        self.forget_pointer();
        self.select_most_urgent();
    }

    fn move_selection(&mut self, step: isize) {
        self.forget_pointer();
        let ids: Vec<_> = self.rows().map(Session::thread).collect();
        let index = match ids.iter().position(|id| Some(id) == self.selected.as_ref()) {
            Some(index) => index.saturating_add_signed(step),
            None => 0usize.saturating_add_signed(step.saturating_sub(1)),
        };
        self.selected = ids.get(index).or(ids.last()).cloned();
        self.reveal_selection();
    }

    /// Until it next moves.
    fn forget_pointer(&mut self) {
        self.pointer = Pointer::default();
        self.arrange();
    }

    fn select_most_urgent(&mut self) {
        self.selected = self.matching().first().map(|session| session.thread());
        self.scroll = 0.0;
        self.reveal_selection();
    }

    fn arrange(&mut self) {
        let sessions = self.matching();
        if self.is_held() {
            lines::update_in_place(&mut self.lines, sessions);
        } else {
            self.lines = lines::grouped(&sessions);
            self.scroll_to(self.scroll);
        }
    }

    fn reveal_selection(&mut self) {
        let body = self.layout().body;
        let selected =
            self.placed(body).find(|(line, _)| line.session().is_some_and(|row| self.is_selected(row)));
        let distance = selected.filter(|_| body.height > 0.0).map_or(0.0, |(_, row)| {
            // With room above it for a heading.
            let above = row.y - Line::Newcomers.height() - body.y;
            (row.bottom() - body.bottom()).max(above.min(0.0))
        });
        self.scroll_to(self.scroll + distance);
    }

    fn drag_scrollbar(&mut self) {
        let body = self.layout().body;
        if self.pointer.pressed == Some(Target::Scrollbar)
            && let (Some((_, y)), Some((track, thumb))) = (self.pointer.position, self.scrollbar(body))
        {
            let share = (y - track.y - thumb.height / 2.0) / (track.height - thumb.height).max(1.0);
            self.scroll_to(share * (self.content_height() - body.height));
        }
    }

    fn scroll_to(&mut self, offset: f32) {
        self.scroll = offset.min(self.content_height() - self.layout().body.height).max(0.0);
    }

    fn is_held(&self) -> bool {
        self.pointer.position.is_some_and(|point| self.line_at(point).is_some())
    }

    fn sessions(&self) -> &[Arc<Session>] {
        self.snapshot.as_ref().map_or(&[], |snapshot| &snapshot.sessions)
    }

    fn matching(&self) -> Vec<Arc<Session>> {
        self.sessions().iter().filter(|session| lines::matches(session, &self.filter)).cloned().collect()
    }

    fn rows(&self) -> impl Iterator<Item = &Session> {
        self.lines.iter().filter_map(Line::session)
    }

    fn selection(&self) -> Option<&Session> {
        self.rows().find(|session| self.is_selected(session))
    }

    fn is_selected(&self, session: &Session) -> bool {
        self.selected.as_ref().is_some_and(|thread| session.is(thread))
    }

    fn is_paused(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.paused)
    }

    fn any_waiting(&self) -> bool {
        self.sessions().iter().any(|session| session.is_waiting())
    }
}
