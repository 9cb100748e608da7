//! Reads from Codex's trace log what its writers told their clients. It is flushed every ten seconds.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::Row;
use watcher::Steady;

use crate::ids::{Pid, SessionId};
use crate::pace::Pace;
use crate::sqlite::Database;

const FILE: &str = "logs_2.sqlite";
const QUICKEST_LOOK: Duration = Duration::from_millis(250);
const SLOWEST_LOOK: Duration = Duration::from_secs(1);
/// How far back the first reading goes.
const MOST_ROWS: i64 = 5000;
/// Other rows hold settings and the conversation's text, so of a body only the name of its event is taken.
/// The `+` keeps SQLite to the range of ids.
const NEW_ROWS: &str = "
    SELECT ts, ts_nanos, process_uuid, thread_id,
        iif(target = 'codex_core::session::handlers', NULL,
            substr(feedback_log_body, instr(feedback_log_body, 'app-server event: ') + 18, 24))
    FROM logs
    WHERE id > ?1 AND id <= ?2 AND +ts >= ?3 AND (
        target = 'codex_core::session::handlers'
        OR target = 'codex_app_server::outgoing_message' AND instr(feedback_log_body, 'app-server event: ')
    )
    ORDER BY id";

pub(super) struct Log {
    database: Database,
    read_to: i64,
    /// With the moment from which it counts. None while nobody waits on the log.
    pace: Option<(Steady, Pace)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Entry {
    pub(super) at: Timestamp,
    pub(super) writer: Pid,
    pub(super) kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Kind {
    /// The status of one of the writer's threads has changed. The row says neither which nor how.
    StatusChanged,
    /// A turn or a thread has begun or ended, which changes a status.
    Milestone,
    /// A prompt was answered, which changes a status too.
    Resolved,
    /// The user sent something to this thread.
    Submitted(SessionId),
}

impl Log {
    pub(super) fn new(root: &Path) -> Log {
        Log { database: Database::new(root.join(FILE)), read_to: 0, pace: None }
    }

    /// The entries from `earliest` on that are new, if it is time to look. `latest` is the newest reason to.
    pub(super) fn read(&mut self, earliest: Timestamp, latest: Steady, now: Steady) -> Vec<Entry> {
        self.pace.take_if(|(since, _)| *since + QUICKEST_LOOK < latest);
        let (_, pace) =
            self.pace.get_or_insert_with(|| (latest, Pace::new(latest, QUICKEST_LOOK..=SLOWEST_LOOK)));
        if pace.take_turn(now) { self.new_entries(earliest).unwrap_or_default() } else { Vec::new() }
    }

    pub(super) fn rest(&mut self) {
        self.pace = None;
        self.database.close();
    }

    pub(super) fn next_look(&self, now: Steady) -> Option<Duration> {
        self.pace.as_ref().map(|(_, pace)| pace.next_look(now))
    }

    fn new_entries(&mut self, earliest: Timestamp) -> Option<Vec<Entry>> {
        let last: i64 =
            self.database.rows("SELECT ifnull(max(id), 0) FROM logs", [], |row| row.get(0)).ok()?.pop()?;
        if last == self.read_to {
            return None;
        }
        // A log that was deleted counts from one again.
        let first = if last < self.read_to { 0 } else { self.read_to }.max(last.saturating_sub(MOST_ROWS));
        let entries =
            self.database.rows(NEW_ROWS, [first, last, earliest.as_second()], |row| Ok(entry(row))).ok()?;
        self.read_to = last;
        Some(entries.into_iter().flatten().collect())
    }
}

fn entry(row: &Row) -> Option<Entry> {
    let text = |column: usize| row.get_ref(column).ok()?.as_str().ok();
    let kind = match text(4).and_then(|event| event.split(' ').next()) {
        None => Kind::Submitted(SessionId::new(text(3)?)),
        Some("thread/status/changed") => Kind::StatusChanged,
        Some("serverRequest/resolved") => Kind::Resolved,
        Some("turn/started" | "turn/completed" | "thread/closed" | "thread/archived" | "error") => {
            Kind::Milestone
        }
        Some(_) => return None,
    };
    // The writer is named `pid:<pid>:<uuid>`.
    let writer = Pid(text(2)?.split(':').nth(1)?.parse().ok()?);
    Some(Entry { at: Timestamp::new(row.get(0).ok()?, row.get(1).ok()?).ok()?, writer, kind })
}
