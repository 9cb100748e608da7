//! The tables of `status`, `watch` and `history`. They have colour codes and no trailing newline.

use aggregator::State;
use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use notifier::Entry;

use super::columns::{Column, DIM, align, style};
use crate::inbox::text::{cut, cut_start, plain};
use crate::inbox::{Inbox, Row, words};

const SHORT_ID_CHARS: usize = 8;
const LABEL_WIDTH: usize = 32;
/// The room that the text must have left for the id to be shown, the agent, and the status with its note.
const ROOM_FOR_ID: usize = 50;
const ROOM_FOR_AGENT: usize = 28;
const ROOM_FOR_NOTE: usize = 28;

/// The summary, the sessions, and under them anything that is amiss.
pub fn table(inbox: &Inbox, now: Timestamp, width: Option<usize>) -> String {
    let width = width.unwrap_or(usize::MAX);
    let summary = match inbox.counts() {
        _ if inbox.rows.is_empty() => "No recent sessions.".to_owned(),
        counts if counts.0.is_empty() => "Nothing needs you.".to_owned(),
        counts => counts.to_string(),
    };
    let mut lines = vec![cut(&summary, width).into_owned()];
    lines.extend(align(&columns(&inbox.filtered(""), inbox, now, width), width));
    let warning = AnsiColor::Yellow.on_default();
    lines.extend(inbox.notices(now).iter().map(|notice| format!("{warning}{notice}{warning:#}")));
    lines.join("\n")
}

/// The rows that a name could mean. Each has its id however narrow they are, since that tells them apart.
pub fn choices(rows: &[&Row], inbox: &Inbox, now: Timestamp, width: Option<usize>) -> String {
    align(&columns(rows, inbox, now, usize::MAX), width.unwrap_or(usize::MAX)).join("\n")
}

pub fn history(entries: &[Entry], now: Timestamp, width: Option<usize>) -> String {
    let has_several_agents = entries.array_windows().any(|[one, next]| one.provider != next.provider);
    let column = |heading: &str, cell: &dyn Fn(&Entry) -> (String, Style)| {
        Column([(heading.to_owned(), DIM)].into_iter().chain(entries.iter().map(cell)).collect())
    };
    let text = |text: String| (text, Style::new());
    let mut columns = vec![
        column("SINCE", &|entry| text(words::clock(entry.since, now))),
        column("WAITED", &|entry| text(entry.waited(now).map_or_else(|| "?".to_owned(), words::length))),
        column("HANDOFF", &|entry| (words::status(entry.kind, entry.reason).to_owned(), style(entry.kind))),
        column("SESSION", &|entry| text(plain(entry.label.as_deref().unwrap_or(entry.session.as_str())))),
        column("OUTCOME", &|entry| text(words::outcome(entry.outcome).to_owned())),
    ];
    columns.extend(
        has_several_agents.then(|| column("AGENT", &|entry| text(entry.provider.label().to_owned()))),
    );
    align(&columns, width.unwrap_or(usize::MAX)).join("\n")
}

/// As the width shrinks, the label and the text are what stays.
fn columns(rows: &[&Row], inbox: &Inbox, now: Timestamp, width: usize) -> Vec<Column> {
    let body = |row: &Row| if row.tone == State::Idle { DIM } else { Style::new() };
    let age = Column::of(rows, |row| (format!("{:>3}", row.age(now)), body(row)));
    let label = Column::of(rows, |row| (cut_start(&row.label, LABEL_WIDTH.min(width / 3)).into(), body(row)));
    let mut status = Column::of(rows, |row| (row.status_and_note(), style(row.tone)));
    let room = |status: &Column| width.saturating_sub(age.width() + status.width() + label.width());
    if room(&status) < ROOM_FOR_NOTE {
        status = Column::of(rows, |row| (row.status_or_note().to_owned(), style(row.tone)));
    }
    let mut room = room(&status);
    let mut columns = vec![age, status, label];
    for (column, needed) in [
        (Column::of(rows, |row| (row.agent.unwrap_or_default().to_owned(), DIM)), ROOM_FOR_AGENT),
        (Column::of(rows, |row| (short_id(row, inbox), DIM)), ROOM_FOR_ID),
    ] {
        if let Some(left) = room.checked_sub(column.width()).filter(|&left| left >= needed) {
            room = left;
            columns.push(column);
        }
    }
    let hidden = |row: &Row| row.session.hidden.map(|why| format!("[{why}] ")).unwrap_or_default();
    columns.push(Column::of(rows, |row| (hidden(row) + &row.text, body(row))));
    columns
}

/// A prefix that `yourturn open` accepts. Some agents' ids begin with the time, so sessions started together
/// need a longer one.
fn short_id(row: &Row, inbox: &Inbox) -> String {
    let id = row.session.id.as_str();
    let others = inbox.rows.iter().map(|other| other.session.id.as_str()).filter(|&other| other != id);
    let shared = others.map(|other| id.chars().zip(other.chars()).take_while(|(a, b)| a == b).count());
    let length = SHORT_ID_CHARS.max(shared.max().unwrap_or(0) + 1);
    plain(&id.chars().take(length).collect::<String>())
}
