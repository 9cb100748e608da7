//! Where everything in the list is. Painting and clicking both ask here, so they cannot disagree.

use aggregator::{Key, Thread};

use super::List;
use super::lines::Line;
use crate::inbox::{Row, words};
use crate::surfaces::desktop::draw::{Point, Rect};

pub struct Layout {
    pub header: Rect,
    pub filter: Rect,
    pub dismiss_all: Rect,
    pub alerts: Rect,
    pub quit: Rect,
    pub body: Rect,
    /// Below the rows, so that a new note does not push them.
    pub notes: Vec<(Note, Rect)>,
    /// More about the selected session.
    pub details: Rect,
    pub footer: Rect,
}

/// A sentence about the monitor itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Note {
    Notice(String),
    Pause(String),
    Problem(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Row(Thread),
    Dismiss(Key),
    DismissAll,
    Alerts,
    Quit,
    Notice,
    Scrollbar,
}

pub const DISMISS_ALL: &str = "Mark all as seen";
pub const QUIT: &str = "Quit";

pub const MARGIN: f32 = 16.0;
const GUTTER: f32 = 10.0;
const MOST_NOTES: usize = 4;

impl List {
    pub(super) fn layout(&self) -> Layout {
        let mut body = Rect::new(0.0, 0.0, self.size.0, self.size.1);
        let (header, footer, details) = (body.cut_top(50.0), body.cut_bottom(30.0), body.cut_bottom(28.0));
        let mut filter = header.inset(MARGIN - 6.0, 10.0);
        let quit = filter.cut_right(70.0).cut_right(56.0);
        let alerts = filter.cut_right(100.0);
        let dismiss_all = filter.cut_right(132.0);
        filter.cut_right(10.0);
        let notes = self.notes().into_iter().rev().map(|note| (note, body.cut_bottom(38.0))).collect();
        Layout { header, filter, dismiss_all, alerts, quit, body, notes, details, footer }
    }

    fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::from_iter(self.notice.clone().map(Note::Notice));
        notes.extend(self.pause.clone().map(Note::Pause));
        notes.extend(words::troubles(&self.inbox.snapshot).map(Note::Problem));
        if notes.len() > MOST_NOTES {
            let more = notes.drain(MOST_NOTES - 1..).len();
            notes.push(Note::Problem(format!("{more} more problems. Run “yourturn doctor” to see them.")));
        }
        notes
    }

    /// Every line and its place in the window, scrolled out of sight or not.
    pub(super) fn placed(&self, body: Rect) -> impl Iterator<Item = (&Line, Rect)> {
        let mut rest = Rect { y: body.y - self.scroll.round(), height: f32::INFINITY, ..body };
        self.lines.iter().map(move |line| (line, rest.cut_top(line.height())))
    }

    pub(super) fn content_height(&self) -> f32 {
        self.lines.iter().map(Line::height).sum::<f32>() + 4.0
    }

    /// The scrollbar's track and thumb, if there is more than fits.
    pub(super) fn scrollbar(&self, mut body: Rect) -> Option<(Rect, Rect)> {
        let hidden = self.content_height() - body.height;
        let track = body.cut_right(GUTTER).inset(0.0, 4.0);
        let height = (track.height * body.height / self.content_height()).max(28.0);
        let y = track.y + (track.height - height) * self.scroll / hidden;
        (hidden > 4.0).then_some((track, Rect { y, height, ..track }))
    }

    pub(super) fn line_at(&self, point: Point) -> Option<(&Line, Rect)> {
        let body = self.layout().body;
        self.placed(body).find(|(_, area)| area.contains(point) && body.contains(point))
    }

    pub(super) fn under_pointer(&self) -> Option<Target> {
        let (point, layout) = (self.pointer.position?, self.layout());
        let notice = layout.notes.iter().find(|(note, _)| matches!(note, Note::Notice(_)));
        let controls = [
            (Target::DismissAll, self.any_waiting().then_some(layout.dismiss_all)),
            (Target::Quit, Some(layout.quit)),
            (Target::Alerts, Some(layout.alerts)),
            (Target::Notice, notice.map(|&(_, area)| area)),
            (Target::Scrollbar, self.scrollbar(layout.body).map(|(track, _)| track)),
        ];
        let control = controls.into_iter().find(|(_, area)| area.is_some_and(|area| area.contains(point)));
        control.map(|(target, _)| target).or_else(|| {
            let (line, area) = self.line_at(point)?;
            let row = line.row()?;
            Some(match dismissable(row) {
                Some(key) if dismiss_button(area).contains(point) => Target::Dismiss(key),
                _ => Target::Row(row.session.thread()),
            })
        })
    }
}

impl Note {
    pub fn text(&self) -> &str {
        let (Note::Notice(text) | Note::Pause(text) | Note::Problem(text)) = self;
        text
    }
}

pub fn dismissable(row: &Row) -> Option<Key> {
    row.session.key.clone().filter(|_| row.session.is_waiting())
}

pub fn dismiss_button(row: Rect) -> Rect {
    row.inset(MARGIN - 2.0, 0.0).cut_right(76.0).band(24.0)
}
