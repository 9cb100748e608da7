//! The status bars, each with its own markup.

use aggregator::State;
use jiff::Timestamp;
use serde_json::json;

use super::swiftbar;
use crate::inbox::text::{cut, escape_markup};
use crate::inbox::{Inbox, Row};
use crate::surfaces::terminal::tmux_colours;

const LISTED_SESSIONS: usize = 20;
const LINE_WIDTH: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Bar {
    /// JSON for a custom module, with a tooltip and CSS classes
    Waybar,
    /// One coloured line for `status-right`
    Tmux,
    /// Full text, short text and colour
    #[value(name = "i3blocks")]
    I3blocks,
    /// A title and a menu of sessions
    Swiftbar,
    /// Plain counts, for a prompt or any other bar
    Short,
}

impl Bar {
    /// The whole output for a bar that runs us again each time. It has no trailing newline.
    pub fn render(self, inbox: &Inbox, now: Timestamp) -> String {
        match self {
            Bar::Waybar => waybar(inbox, now),
            Bar::Tmux => tmux(inbox, now),
            Bar::I3blocks => i3blocks(inbox, now),
            Bar::Swiftbar => swiftbar::render(inbox, now),
            Bar::Short => inbox.brief(now),
        }
    }

    /// One update for a bar that keeps reading.
    pub fn render_live(self, inbox: &Inbox, now: Timestamp) -> String {
        match self {
            // A persistent block takes each line as a new full text.
            Bar::I3blocks => inbox.headline(now),
            Bar::Swiftbar => format!("~~~\n{}", self.render(inbox, now)),
            Bar::Waybar | Bar::Tmux | Bar::Short => self.render(inbox, now),
        }
    }
}

/// A colour that can be read on a light bar and on a dark one. Calm states keep the bar's own.
pub(super) fn colour(state: State) -> Option<&'static str> {
    match state {
        State::NeedsInput => Some("#d97706"),
        State::Failed => Some("#e5484d"),
        State::YourTurn => Some("#22a05a"),
        State::Stalled => Some("#9d6fe0"),
        State::Working | State::Idle => None,
    }
}

/// The rows of a tooltip or a menu, each with its line.
pub(super) fn listed(inbox: &Inbox, now: Timestamp) -> impl Iterator<Item = (&Row, String)> {
    inbox
        .rows
        .iter()
        .take(LISTED_SESSIONS)
        .map(move |row| (row, cut(&row.line(now), LINE_WIDTH).into_owned()))
}

fn waybar(inbox: &Inbox, now: Timestamp) -> String {
    let state = inbox.urgent().state.to_string();
    let classes: Vec<_> =
        [state.as_str()].into_iter().chain(inbox.snapshot.paused.then_some("paused")).collect();
    let tooltip: Vec<_> = listed(inbox, now).map(|(_, line)| line).chain(inbox.notices(now)).collect();
    let (text, tooltip) = (escape_markup(&inbox.headline(now)), escape_markup(&tooltip.join("\n")));
    json!({ "alt": state, "class": classes, "text": text, "tooltip": tooltip }).to_string()
}

fn tmux(inbox: &Inbox, now: Timestamp) -> String {
    let text = inbox.headline(now).replace('#', "##");
    match tmux_colours(inbox.urgent().state) {
        Some(colours) => format!("{colours} {text} #[default]"),
        None => text,
    }
}

/// The second line is what i3bar shows when it runs out of room.
fn i3blocks(inbox: &Inbox, now: Timestamp) -> String {
    let short = inbox.counts().0.first().map_or_else(|| inbox.summary(), ToString::to_string);
    let lines = [Some(inbox.headline(now)), Some(short), colour(inbox.urgent().state).map(str::to_owned)];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
