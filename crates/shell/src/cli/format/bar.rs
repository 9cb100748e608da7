//! The status bars, each with its own markup.

use aggregator::{Snapshot, State};
use jiff::Timestamp;
use serde_json::json;

use super::{summary, swiftbar};
use crate::inbox::text::escape_markup;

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
    pub fn render(self, snapshot: &Snapshot, now: Timestamp) -> String {
        match self {
            Bar::Waybar => waybar(snapshot, now),
            Bar::Tmux => tmux(snapshot),
            Bar::I3blocks => i3blocks(snapshot),
            Bar::Swiftbar => swiftbar::render(snapshot, now),
            Bar::Short => summary::counts(snapshot),
        }
    }

    /// One update for a bar that keeps reading.
    pub fn render_live(self, snapshot: &Snapshot, now: Timestamp) -> String {
        match self {
            // A persistent block takes each line as a new full text.
            Bar::I3blocks => summary::headline(snapshot),
            Bar::Swiftbar => format!("~~~\n{}", self.render(snapshot, now)),
            Bar::Waybar | Bar::Tmux | Bar::Short => self.render(snapshot, now),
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

fn waybar(snapshot: &Snapshot, now: Timestamp) -> String {
    let state = summary::most_urgent(snapshot).to_string();
    let classes: Vec<_> = [state.as_str()].into_iter().chain(snapshot.paused.then_some("paused")).collect();
    let sessions = summary::listed(snapshot).map(|session| summary::line(session, now));
    let tooltip: Vec<_> = sessions.chain(summary::notices(snapshot)).collect();
    let (text, tooltip) = (escape_markup(&summary::headline(snapshot)), escape_markup(&tooltip.join("\n")));
    json!({ "alt": state, "class": classes, "text": text, "tooltip": tooltip }).to_string()
}

/// The colour goes behind the text, because tmux's own bar is green.
fn tmux(snapshot: &Snapshot) -> String {
    let text = summary::headline(snapshot).replace('#', "##");
    match colour(summary::most_urgent(snapshot)) {
        Some(colour) => format!("#[fg=black,bg={colour}] {text} #[default]"),
        None => text,
    }
}

fn i3blocks(snapshot: &Snapshot) -> String {
    let texts = format!("{}\n{}", summary::headline(snapshot), short_text(snapshot));
    match colour(summary::most_urgent(snapshot)) {
        Some(colour) => format!("{texts}\n{colour}"),
        None => texts,
    }
}

/// What i3bar shows when it runs out of room.
fn short_text(snapshot: &Snapshot) -> String {
    match snapshot.waiting().count() {
        0 => summary::most_urgent(snapshot).to_string(),
        waiting => format!("{waiting} waiting"),
    }
}
