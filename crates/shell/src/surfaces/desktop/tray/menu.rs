//! What the tray's menu and tooltip say. Plain functions from the view to plain text.

use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use aggregator::{Session, Snapshot, State};
use jiff::{SignedDuration, Timestamp};

use crate::inbox::text::cut;
use crate::inbox::words::{self, troubles};
use crate::pipeline::View;
use crate::surfaces::desktop::action::{Action, Switch};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    /// Greyed out if it has no action.
    Item(String, Option<Action>),
    Check(String, bool, Action),
    Separator,
}

/// `rows` are the sessions to list, and `unlisted` counts the rest.
pub fn entries(
    rows: &[Arc<Session>],
    unlisted: usize,
    view: &View,
    at_login: bool,
    now: Timestamp,
) -> Vec<Entry> {
    let item = |text: &str, action| Entry::Item(text.to_owned(), action);
    let switch = |text: &str, switch, on: bool| Entry::Check(text.to_owned(), on, Action::Set(switch, !on));
    let paused = view.snapshot.paused;
    let alert = view.alerts.first().map(|alert| alert.key.clone());

    let mut entries: Vec<_> =
        rows.iter().map(|row| item(&label(row, now), Some(Action::open(row)))).collect();
    if unlisted > 0 {
        entries.push(item(&format!("{unlisted} more…"), Some(Action::ShowList)));
    } else if rows.is_empty() {
        entries.push(item("No recent sessions", None));
    }
    entries.extend([
        Entry::Separator,
        item("Dismiss alert", alert.clone().map(Action::Dismiss)),
        item("Snooze alert", alert.map(Action::Snooze)),
        item("Acknowledge all", view.snapshot.waiting().next().map(|_| Action::AcknowledgeAll)),
        Entry::Separator,
        Entry::Check(
            "Pause alerts".into(),
            paused,
            if paused { Action::Resume } else { Action::Pause(None) },
        ),
        item("Pause for an hour", Some(Action::Pause(Some(Duration::from_hours(1))))),
        switch("Details in alerts", Switch::Details, view.settings.alerts.details),
        switch("Sound", Switch::Sound, view.settings.desktop.sound),
        switch("Start at login", Switch::StartAtLogin, at_login),
        Entry::Separator,
        item("Session list", Some(Action::ShowList)),
        item("Settings", Some(Action::EditSettings)),
        item("Logs", Some(Action::ShowLogs)),
        item("Quit", Some(Action::Quit)),
    ]);
    let mut troubles = troubles(&view.snapshot).peekable();
    entries.extend(troubles.peek().map(|_| Entry::Separator));
    entries.extend(troubles.map(|trouble| item(&cut(&trouble, 80), Some(Action::ShowList))));
    entries
}

/// Short enough for Windows, which takes 127 characters.
pub fn tooltip(snapshot: &Snapshot) -> String {
    let mut lines = vec![match snapshot.waiting().count() {
        0 => "Nothing needs you".to_owned(),
        1 => "1 session needs you".to_owned(),
        count => format!("{count} sessions need you"),
    }];
    for provider in Provider::ALL {
        let status = snapshot.providers.get(provider).cloned().unwrap_or_default();
        let state = words::seen(words::state(status.state, None), status.acknowledged);
        lines.push(format!("{}: {state}", provider.label()));
    }
    lines.extend(snapshot.paused.then(|| "Alerts are paused".to_owned()));
    lines.extend(troubles(snapshot).next().map(|_| "A problem: see the menu".to_owned()));
    lines.join("\n")
}

/// "● Claude finished · Fix the login form · shop-api · 2m"
fn label(session: &Session, now: Timestamp) -> String {
    let mark = match session.state {
        _ if session.is_waiting() => '●',
        State::Working | State::Stalled => '◐',
        _ => '○',
    };

    // The menu is not redrawn every second, so it does not count them.
    let is_recent = now.duration_since(session.since) < SignedDuration::from_mins(1);
    let parts = [
        format!("{mark} {} {}", session.provider.label(), words::state_of(session)),
        isolated(&cut(&words::title(session), 44)),
        isolated(&cut(&words::place(session.project.as_deref(), session.host.as_ref()), 24)),
        if is_recent { "now".to_owned() } else { words::age(session.since, now) },
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// Ends with a left-to-right mark, so that right-to-left text does not pull in the fields after it.
fn isolated(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { format!("{text}\u{200e}") }
}
