//! The picker: the inbox in a terminal. This is its state, which keys change and `draw` shows. The command
//! `pick` connects it to the terminal and the monitor.

mod draw;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use aggregator::{Session, Thread};
use notifier::Response;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use crate::inbox::{Inbox, Row};

/// No session's words are longer.
const LONGEST_FILTER: usize = 200;

#[derive(Default)]
pub struct Picker {
    inbox: Inbox,
    filter: String,
    /// Where in the inbox the rows are that match the filter.
    matches: Vec<usize>,
    /// Where in `matches` the chosen row is, and the first that is on screen.
    chosen: usize,
    top: usize,
    /// The lines of the screen that had the rows when it was last drawn.
    list_lines: Range<u16>,
    preview: Option<(Thread, Preview)>,
    /// How the last key fared. It stays until the next.
    message: Option<String>,
    has_colour: bool,
}

/// More of a session than its row has room for. The text can be anything.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Preview {
    /// What its pane shows, of which the end matters most.
    Pane(String),
    /// Its whole question or last answer.
    Passage(String),
}

/// What the user wants done.
#[derive(Debug, PartialEq)]
pub enum Wish {
    Open(Arc<Session>),
    Respond(Response),
    Quit,
}

impl Picker {
    pub fn new(inbox: Inbox, has_colour: bool) -> Picker {
        let mut picker = Picker { has_colour, ..Picker::default() };
        picker.show(inbox);
        picker
    }

    /// The choice stays with its session when rows move, so that Enter never goes to a surprise.
    pub fn show(&mut self, inbox: Inbox) {
        let (chosen, place) = (self.chosen().map(|session| session.thread()), self.chosen);
        self.inbox = inbox;
        self.refilter();
        let moved_to = self.rows().position(|row| chosen.as_ref().is_some_and(|it| row.session.is(it)));
        self.choose(moved_to.unwrap_or(place));
    }

    pub fn chosen(&self) -> Option<&Arc<Session>> {
        self.chosen_row().map(|row| &row.session)
    }

    pub fn set_preview(&mut self, thread: Thread, preview: Option<Preview>) {
        self.preview = preview.map(|preview| (thread, preview));
    }

    pub fn say(&mut self, message: impl ToString) {
        self.message = Some(message.to_string());
    }

    pub fn take(&mut self, event: &Event) -> Option<Wish> {
        match event {
            Event::Key(key) if !key.is_release() => return self.press(key),
            Event::Mouse(mouse) => return self.point(mouse),
            Event::Paste(text) => self.edit(|filter| filter.extend(text.chars().filter(|c| !c.is_control()))),
            _ => {}
        }
        None
    }

    fn press(&mut self, key: &KeyEvent) -> Option<Wish> {
        self.message = None;
        let page = self.list_lines.len();
        // Windows reports AltGr as Control and Alt together.
        let has_control =
            key.modifiers.intersection(KeyModifiers::CONTROL | KeyModifiers::ALT) == KeyModifiers::CONTROL;
        match (key.code, has_control) {
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => {
                return self.chosen().cloned().map(Wish::Open);
            }
            (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd' | 'g'), true) => return Some(Wish::Quit),
            (KeyCode::Char(letter @ ('s' | 'r' | 'z' | 'x')), true) => return self.respond(letter),
            (KeyCode::Down | KeyCode::Tab, _) | (KeyCode::Char('n'), true) => self.choose(self.chosen + 1),
            (KeyCode::Up | KeyCode::BackTab, _) | (KeyCode::Char('p'), true) => {
                self.choose(self.chosen.saturating_sub(1))
            }
            (KeyCode::PageDown, _) => self.choose(self.chosen + page),
            (KeyCode::PageUp, _) => self.choose(self.chosen.saturating_sub(page)),
            (KeyCode::Home, _) => self.choose(0),
            (KeyCode::End, _) => self.choose(usize::MAX),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => self.edit(|filter| _ = filter.pop()),
            (KeyCode::Char('u' | 'w'), true) => self.edit(String::clear),
            (KeyCode::Char(letter), false) => self.edit(|filter| filter.push(letter)),
            _ => {}
        }
        None
    }

    /// A click chooses a row, and a click on the chosen row opens it.
    fn point(&mut self, mouse: &MouseEvent) -> Option<Wish> {
        match mouse.kind {
            MouseEventKind::ScrollDown => self.choose(self.chosen + 1),
            MouseEventKind::ScrollUp => self.choose(self.chosen.saturating_sub(1)),
            MouseEventKind::Down(MouseButton::Left) if self.list_lines.contains(&mouse.row) => {
                match self.top + usize::from(mouse.row - self.list_lines.start) {
                    clicked if clicked == self.chosen => return self.chosen().cloned().map(Wish::Open),
                    clicked if clicked < self.matches.len() => self.choose(clicked),
                    _ => {}
                }
            }
            _ => {}
        }
        None
    }

    fn respond(&mut self, letter: char) -> Option<Wish> {
        let Row { session, label, status, .. } = self.chosen_row()?;
        let (response, done, moves_on) = match (letter, session.key.clone()) {
            ('x', _) if session.muted => (Response::Unmute(session.thread()), "Unmuted", false),
            ('x', _) => (Response::Mute(session.thread()), "Muted", true),
            ('s', Some(key)) => (Response::Acknowledge(vec![key]), "Seen", true),
            ('r', Some(key)) => (Response::Undo(vec![key]), "Unseen again", false),
            (_, Some(key)) => (Response::Snooze(key, None), "Snoozed", true),
            (_, None) => {
                self.message = Some(format!("{label} is {status}, and waits for nothing."));
                return None;
            }
        };
        self.message = Some(format!("{done}: {label}"));
        // The row is about to sink, and the user is working down the list.
        self.choose(self.chosen + usize::from(moves_on));
        Some(Wish::Respond(response))
    }

    fn edit(&mut self, change: impl FnOnce(&mut String)) {
        change(&mut self.filter);
        self.filter.truncate(self.filter.floor_char_boundary(LONGEST_FILTER));
        self.refilter();
        self.choose(0);
    }

    fn refilter(&mut self) {
        let rows = self.inbox.rows.iter().enumerate();
        self.matches = rows.filter(|(_, row)| row.matches(&self.filter)).map(|(index, _)| index).collect();
    }

    fn choose(&mut self, place: usize) {
        self.chosen = place.min(self.matches.len().saturating_sub(1));
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.matches.iter().map(|&index| &self.inbox.rows[index])
    }

    fn chosen_row(&self) -> Option<&Row> {
        self.inbox.rows.get(*self.matches.get(self.chosen)?)
    }
}
