//! The session list: every session under what it needs, with a filter.
//!
//! Invariant: a row never moves while the pointer is on the rows. They are sorted again when it leaves,
//! or when the user turns to the keyboard.

mod details;
mod layout;
mod lines;
mod outline;
mod paint;
mod row;
#[cfg(test)]
mod tests;

use std::time::Duration;

use aggregator::Thread;
use jiff::Timestamp;
use layout::Target;
use lines::Line;
use winit::keyboard::NamedKey;

use super::view::input::{Input, Pointer, is_reflex};
use super::view::outline::Element;
use super::view::protocol::ToWindow;
use super::view::{Reaction, SLOW_TICK, View};
use crate::inbox::{Inbox, Row, words};
use crate::surfaces::desktop::draw::Canvas;
use crate::surfaces::desktop::messages::Action;

#[derive(Default)]
pub struct List {
    inbox: Inbox,
    is_filled: bool,
    /// The sentence about a pause.
    pause: Option<String>,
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

/// How many rows Page Up and Page Down move.
const PAGE: isize = 10;
const FILTER_BYTES: usize = 120;

impl View for List {
    type Target = Target;

    fn receive(&mut self, message: ToWindow, now: Timestamp) {
        match message {
            ToWindow::Sessions { snapshot, .. } => {
                (self.pause, self.inbox) = (words::pause(&snapshot, now), Inbox::new(snapshot));
                self.arrange();
                if !std::mem::replace(&mut self.is_filled, true) {
                    self.select_most_urgent();
                }
            }
            ToWindow::Notice(notice) => self.notice = Some(notice).filter(|notice| !notice.is_empty()),
            ToWindow::Alert { .. } | ToWindow::Raise => {}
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
            Input::Quit => return Some(Reaction::Ask(Action::Quit)),
        }
        None
    }

    fn click(&mut self, target: Target) -> Option<Action> {
        match target {
            Target::Row(thread) => {
                self.selected = Some(thread);
                self.open_selection()
            }
            Target::Dismiss(key) => Some(Action::Dismiss(vec![key])),
            Target::DismissAll => Some(Action::DismissAll),
            Target::Alerts if self.is_paused() => Some(Action::Resume),
            Target::Alerts => Some(Action::Pause(None)),
            Target::Quit => Some(Action::Quit),
            Target::Notice => {
                self.notice = None;
                self.scroll_to(self.scroll);
                None
            }
            Target::Scrollbar => None,
        }
    }

    fn select(&mut self, target: Target) {
        if let Target::Row(thread) = target {
            self.selected = Some(thread);
            self.reveal_selection();
        }
    }

    fn is_wanted(&self) -> bool {
        self.is_filled
    }

    fn stale_after(&self, now: Timestamp) -> Duration {
        let counts_seconds = self.rows().any(|row| now.duration_since(row.session.since).as_secs() < 60);
        if counts_seconds { Duration::from_secs(1) } else { SLOW_TICK }
    }

    fn paint(&self, canvas: &mut Canvas, now: Timestamp) {
        paint::list(self, canvas, now);
    }

    fn outline(&self, now: Timestamp) -> Vec<Element<Target>> {
        outline::list(self, now)
    }
}

impl List {
    fn press_key(&mut self, key: NamedKey) -> Option<Reaction> {
        match key {
            NamedKey::Enter => return self.open_selection().map(Reaction::Ask),
            NamedKey::Delete => {
                let key = self.selection().and_then(layout::dismissable)?;
                return Some(Reaction::Ask(Action::Dismiss(vec![key])));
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
        let ids: Vec<_> = self.rows().map(|row| row.session.thread()).collect();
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
        self.selected = self.inbox.filtered(&self.filter).first().map(|row| row.session.thread());
        self.scroll = 0.0;
        self.reveal_selection();
    }

    fn arrange(&mut self) {
        if self.is_held() {
            lines::update_in_place(&mut self.lines, self.inbox.filtered(&self.filter));
        } else {
            self.lines = lines::grouped(&self.inbox, &self.filter);
            self.scroll_to(self.scroll);
        }
    }

    fn reveal_selection(&mut self) {
        let body = self.layout().body;
        let selected =
            self.placed(body).find(|(line, _)| line.row().is_some_and(|row| self.is_selected(row)));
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

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.lines.iter().filter_map(Line::row)
    }

    fn selection(&self) -> Option<&Row> {
        self.rows().find(|row| self.is_selected(row))
    }

    fn is_selected(&self, row: &Row) -> bool {
        self.selected.as_ref().is_some_and(|thread| row.session.is(thread))
    }

    fn open_selection(&self) -> Option<Action> {
        self.selection().map(|row| Action::open(&row.session))
    }

    fn is_paused(&self) -> bool {
        self.inbox.snapshot.paused
    }

    fn any_waiting(&self) -> bool {
        self.inbox.snapshot.waiting().next().is_some()
    }
}
