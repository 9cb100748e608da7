//! The table of `status` and `watch`.

use aggregator::{Session, Snapshot, State};
use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use unicode_width::UnicodeWidthStr;

use super::summary;
use crate::inbox::text::{cut, plain};
use crate::inbox::words;

const HEADINGS: [&str; 6] = ["ID", "AGENT", "STATE", "AGE", "PROJECT", "TITLE"];
const GAP: usize = 2;
const SHORT_ID_CHARS: usize = 8;
const DIM: Style = Style::new().dimmed();

/// The sessions, and under them anything that is amiss. It has colour codes and no trailing newline. Rows
/// are cut to `width`, so that none wraps.
pub fn table(snapshot: &Snapshot, now: Timestamp, width: Option<usize>) -> String {
    let mut lines = if snapshot.sessions.is_empty() {
        vec!["No recent sessions.".to_owned()]
    } else {
        let headings = HEADINGS.map(|heading| Cell { text: heading.to_owned(), style: DIM });
        let sessions = snapshot.sessions.iter().map(|session| row(session, snapshot, now));
        align(&[headings].into_iter().chain(sessions).collect::<Vec<_>>(), width.unwrap_or(usize::MAX))
    };
    let warning = AnsiColor::Yellow.on_default();
    lines.extend(summary::notices(snapshot).map(|notice| format!("{warning}{notice}{warning:#}")));
    lines.join("\n")
}

struct Cell {
    text: String,
    style: Style,
}

type Row = [Cell; HEADINGS.len()];

fn row(session: &Session, snapshot: &Snapshot, now: Timestamp) -> Row {
    let state = summary::shown_state(session);
    let body = if state == State::Idle { DIM } else { Style::new() };
    let hidden = session.hidden.map(|why| format!("[{why}] ")).unwrap_or_default();
    [
        (short_id(session, snapshot), DIM),
        (session.provider.to_string(), body),
        (words::state_of(session), state_style(state)),
        (words::age(session.since, now), body),
        (summary::place(session).unwrap_or_else(|| "-".to_owned()), body),
        (hidden + &words::title(session), body),
    ]
    .map(|(text, style)| Cell { text, style })
}

fn state_style(state: State) -> Style {
    match state {
        State::NeedsInput => AnsiColor::Yellow.on_default().bold(),
        State::Failed => AnsiColor::Red.on_default().bold(),
        State::YourTurn => AnsiColor::Green.on_default().bold(),
        State::Stalled => AnsiColor::Magenta.on_default(),
        State::Working => AnsiColor::Cyan.on_default(),
        State::Idle => DIM,
    }
}

/// A prefix that `yourturn open` accepts. Codex's ids begin with the time, so sessions started together
/// need a longer one.
fn short_id(session: &Session, snapshot: &Snapshot) -> String {
    let id = session.id.as_str();
    let others = snapshot.sessions.iter().map(|other| other.id.as_str()).filter(|&other| other != id);
    let shared = others.map(|other| id.chars().zip(other.chars()).take_while(|(a, b)| a == b).count());
    let length = SHORT_ID_CHARS.max(shared.max().unwrap_or(0) + 1);
    plain(&id.chars().take(length).collect::<String>())
}

fn align(rows: &[Row], width: usize) -> Vec<String> {
    let columns: [usize; HEADINGS.len()] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].text.width()).max().unwrap_or(0));
    let line = |row: &Row| {
        let (mut line, mut start, mut end) = (String::new(), 0, 0);
        for (Cell { text, style }, column) in row.iter().zip(columns) {
            if start >= width {
                break;
            }
            let text = cut(text, width - start);
            line += &format!("{}{style}{text}{style:#}", " ".repeat(start - end));
            (start, end) = (start + column + GAP, start + text.width());
        }
        line
    };
    rows.iter().map(line).collect()
}
