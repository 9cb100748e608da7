//! Where everything in the list is. Painting and clicking both ask here, so they cannot disagree.

use aggregator::{Key, Session, Thread};

use super::List;
use super::lines::Line;
use crate::inbox::words;
use crate::surfaces::desktop::draw::{Point, Rect};

pub struct Layout {
    pub header: Rect,
    pub filter: Rect,
    pub acknowledge_all: Rect,
    pub alerts: Rect,
    pub body: Rect,
    /// Below the rows, so that a new note does not push them.
    pub notes: Vec<(Note, Rect)>,
    pub footer: Rect,
}

/// A sentence about the monitor itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Note {
    Notice(String),
    Paused,
    Problem(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Row(Thread),
    Dismiss(Key),
    AcknowledgeAll,
    Alerts,
    Notice,
    Scrollbar,
}

pub const MARGIN: f32 = 16.0;
const GUTTER: f32 = 10.0;
const MOST_NOTES: usize = 4;

impl List {
    pub(super) fn layout(&self) -> Layout {
        let mut body = Rect::new(0.0, 0.0, self.size.0, self.size.1);
        let (header, footer) = (body.cut_top(56.0), body.cut_bottom(32.0));
        let mut filter = header.inset(MARGIN, 12.0);
        let alerts = filter.cut_right(100.0);
        let acknowledge_all = filter.cut_right(132.0);
        filter.cut_right(10.0);
        let notes = self.notes().into_iter().rev().map(|note| (note, body.cut_bottom(38.0))).collect();
        Layout { header, filter, acknowledge_all, alerts, body, notes, footer }
    }

    fn notes(&self) -> Vec<Note> {
        let Some(snapshot) = &self.snapshot else { return Vec::new() };
        let mut notes = Vec::from_iter(self.notice.clone().map(Note::Notice));
        notes.extend(snapshot.paused.then_some(Note::Paused));
        notes.extend(words::troubles(snapshot).map(Note::Problem));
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
        self.lines.iter().map(Line::height).sum::<f32>() + GUTTER
    }

    /// The scrollbar's track and thumb, if there is more than fits.
    pub(super) fn scrollbar(&self, mut body: Rect) -> Option<(Rect, Rect)> {
        let hidden = self.content_height() - body.height;
        let track = body.cut_right(GUTTER).inset(0.0, 4.0);
        let height = (track.height * body.height / self.content_height()).max(28.0);
        let y = track.y + (track.height - height) * self.scroll / hidden;
        (hidden > GUTTER).then_some((track, Rect { y, height, ..track }))
    }

    pub(super) fn line_at(&self, point: Point) -> Option<(&Line, Rect)> {
        let body = self.layout().body;
        self.placed(body).find(|(_, area)| area.contains(point) && body.contains(point))
    }

    pub(super) fn under_pointer(&self) -> Option<Target> {
        let (point, layout) = (self.pointer.position?, self.layout());
        let notice = layout.notes.iter().find(|(note, _)| matches!(note, Note::Notice(_)));
        let controls = [
            (Target::AcknowledgeAll, self.any_waiting().then_some(layout.acknowledge_all)),
            (Target::Alerts, Some(layout.alerts)),
            (Target::Notice, notice.map(|&(_, area)| area)),
            (Target::Scrollbar, self.scrollbar(layout.body).map(|(track, _)| track)),
        ];
        let control = controls.into_iter().find(|(_, area)| area.is_some_and(|area| area.contains(point)));
        control.map(|(target, _)| target).or_else(|| {
            let (line, area) = self.line_at(point)?;
            let session = line.session()?;
            Some(match dismissable(session) {
                Some(key) if dismiss_button(area).contains(point) => Target::Dismiss(key),
                _ => Target::Row(session.thread()),
            })
        })
    }
}

pub fn dismissable(session: &Session) -> Option<Key> {
    session.key.clone().filter(|_| session.is_waiting())
}

pub fn dismiss_button(row: Rect) -> Rect {
    row.inset(MARGIN + 4.0, 0.0).cut_right(84.0).band(28.0)
}
