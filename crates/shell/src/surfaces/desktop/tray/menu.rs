//! What the tray's menu and tooltip say. Plain functions from the view to plain text.

use std::time::Duration;

use aggregator::State;
use jiff::Timestamp;

use crate::inbox::text::cut;
use crate::inbox::{Inbox, Row, words};
use crate::pipeline::View;
use crate::surfaces::desktop::messages::{Action, Switch};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    /// Greyed out if it has no action.
    Item(String, Option<Action>),
    Check(String, bool, Action),
    Submenu(&'static str, Vec<Entry>),
    Separator,
}

/// With the commands below them, this many fit on a screen of 800 px, even in GNOME's tall rows.
pub const MOST_ROWS: usize = 8;
const ROW_WIDTH: usize = 80;

/// `rows` are the sessions to list.
pub fn entries(rows: &[Row], view: &View, at_login: bool, now: Timestamp) -> Vec<Entry> {
    let item = |text: &str, action| Entry::Item(cut(text, ROW_WIDTH).into_owned(), action);
    let switch = |text: &str, switch, on: bool| Entry::Check(text.to_owned(), on, Action::Set(switch, !on));
    let (snapshot, paused) = (&view.snapshot, view.snapshot.paused);
    let alert = view.alerts.first().map(|alert| vec![alert.key.clone()]);

    let session =
        |row: &Row| item(&format!("{} {}", mark(row), row.line(now)), Some(Action::open(&row.session)));
    let mut entries: Vec<_> = rows.iter().map(session).collect();
    entries.extend([
        match snapshot.sessions.len() {
            0 if rows.is_empty() => item("No recent sessions", Some(Action::ShowList)),
            all if all > rows.len() => item(&format!("All {all} sessions…"), Some(Action::ShowList)),
            _ => item("Session list…", Some(Action::ShowList)),
        },
        Entry::Separator,
        item("Dismiss alert", alert.clone().map(Action::Dismiss)),
        item("Snooze alert", alert.map(Action::Snooze)),
        item("Mark all as seen", snapshot.waiting().next().map(|_| Action::DismissAll)),
        Entry::Separator,
        Entry::Check(
            "Pause alerts".into(),
            paused,
            if paused { Action::Resume } else { Action::Pause(None) },
        ),
        item("Pause for an hour", Some(Action::Pause(Some(Duration::from_hours(1))))),
        Entry::Submenu(
            "Settings",
            vec![
                switch("Details in alerts", Switch::Details, view.settings.alerts.details),
                switch("Sound", Switch::Sound, view.settings.desktop.sound),
                switch("Start at login", Switch::StartAtLogin, at_login),
                Entry::Separator,
                item("Edit config.toml", Some(Action::EditSettings)),
                item("Logs", Some(Action::ShowLogs)),
            ],
        ),
        item("Quit", Some(Action::Quit)),
    ]);
    let trouble = match &words::troubles(snapshot).collect::<Vec<_>>()[..] {
        [] => return entries,
        [trouble] => trouble.clone(),
        troubles => format!("{} problems…", troubles.len()),
    };
    entries.extend([Entry::Separator, item(&trouble, Some(Action::ShowList))]);
    entries
}

/// Every entry, with those of a submenu right behind it. An entry's place here is its number.
pub fn numbered(entries: &[Entry]) -> Vec<&Entry> {
    let mut all = Vec::new();
    for entry in entries {
        all.push(entry);
        if let Entry::Submenu(_, children) = entry {
            all.extend(numbered(children));
        }
    }
    all
}

/// Short enough for Windows, which takes 127 characters.
pub fn tooltip(inbox: &Inbox) -> String {
    let mut tooltip = inbox.summary() + &words::caveats(&inbox.snapshot);
    // These name the segments of the icon's strip, from the left.
    for agent in inbox.agents() {
        tooltip += &format!("\n{}: {}", agent.provider.label(), words::status(agent.tone, None));
    }
    tooltip.chars().take(127).collect()
}

fn mark(row: &Row) -> char {
    match row.tone {
        State::Idle => '○',
        State::Working | State::Stalled => '◐',
        State::YourTurn | State::Failed | State::NeedsInput => '●',
    }
}
