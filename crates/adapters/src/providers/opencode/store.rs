//! One database, and which of its sessions have changed.
//!
//! Nothing is kept of a session that is not followed, and no query touches more than the narrow tables of
//! sessions and an index. The tables of accounts, credentials and shares are never named.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::Row;

use super::message::Progress;
use super::{v1, v2};
use crate::details::title_from;
use crate::ids::SessionId;
use crate::jsonl::Object;
use crate::sqlite::{Database, TryAgain};

/// More sessions than anybody runs in a day. The newest are followed.
const MOST_SESSIONS: u32 = 500;

pub(super) struct Store {
    pub(super) database: Database,
    tables: Tables,
    /// SQLite's count of commits at the last scan.
    commits: Option<i64>,
    /// Each session has a number that rises with each change to it.
    followed: BTreeMap<SessionId, Option<i64>>,
    /// The sum of those numbers for all the others, which rises when one of them wakes.
    others: Option<i64>,
}

#[derive(Clone, Copy, Default)]
struct Tables {
    v1: bool,
    v2: bool,
    sequences: bool,
    parts: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Version {
    One,
    Two,
}

/// A session's own row.
#[derive(Debug, Clone)]
pub(super) struct Head {
    pub(super) id: SessionId,
    pub(super) format: Version,
    pub(super) parent: Option<SessionId>,
    pub(super) folder: String,
    pub(super) title: Option<String>,
    pub(super) release: Option<String>,
    pub(super) created: Timestamp,
    pub(super) busy_since: Option<Timestamp>,
    pub(super) is_archived: bool,
    /// It was made with rules that leave nobody to ask, as version 1's `opencode run` does.
    pub(super) denies_questions: bool,
    /// Its database can keep a message's content in a table of its own.
    pub(super) may_have_parts: bool,
    updated: Timestamp,
}

/// What has become of each session that changed. None if it was deleted.
pub(super) type Changes = Vec<(SessionId, Option<(Head, Progress)>)>;

impl Store {
    pub(super) fn new(path: PathBuf) -> Store {
        let (tables, commits, followed, others) = Default::default();
        Store { database: Database::new(path), tables, commits, followed, others }
    }

    /// Reads the sessions that have changed, among those that were used after `warm_since`. After an error
    /// the next scan finds the same changes again.
    pub(super) fn scan(&mut self, was_written: bool, warm_since: Timestamp) -> Result<Changes, TryAgain> {
        let commits = self.number("PRAGMA data_version", [])?;
        if commits == self.commits && !was_written {
            return Ok(Vec::new());
        }
        self.commits = None;
        if self.others.is_none() {
            self.tables = self.tables()?;
        }
        // The total goes first. A commit in between then makes the rest look smaller, and so be searched.
        let total = self.sequence("SELECT sum(seq + 1) FROM event_sequence", [])?;
        let mut now = self.numbers(self.followed.keys().cloned().collect())?;
        let rest = |now: &BTreeMap<_, Option<i64>>| Some(total? - now.values().flatten().sum::<i64>());
        if self.others.is_none() || rest(&now) != self.others {
            self.tables = self.tables()?;
            let woken = self.used_since(warm_since)?.into_iter().filter(|id| !now.contains_key(id)).collect();
            now.extend(self.numbers(woken)?);
        }
        let changed: Vec<_> = now
            .iter()
            .filter(|&(id, number)| number.is_none() || self.followed.get(id) != Some(number))
            .collect();
        let changes: Changes = changed
            .into_iter()
            .map(|(id, _)| Ok((id.clone(), self.read(id)?)))
            .collect::<Result<_, TryAgain>>()?;
        (self.others, self.followed, self.commits) = (rest(&now), now, commits);
        Ok(changes)
    }

    /// Version 2 copies the sessions of version 1, and the user may go on with either.
    pub(super) fn read(&mut self, id: &SessionId) -> Result<Option<(Head, Progress)>, TryAgain> {
        let mut heads = Vec::new();
        for format in self.formats() {
            heads.extend(self.head(id, format)?);
        }
        let Some(head) = heads.into_iter().max_by_key(|head| (head.updated, head.format)) else {
            return Ok(None);
        };
        let read = if head.format == Version::One { v1::read } else { v2::read };
        read(&mut self.database, &head).map(|progress| Some((head, progress)))
    }

    pub(super) fn forget(&mut self, id: &SessionId) {
        if let Some(number) = self.followed.remove(id) {
            self.others = self.others.map(|others| others + number.unwrap_or_default());
        }
    }

    fn formats(&self) -> impl Iterator<Item = Version> + use<> {
        [self.tables.v1.then_some(Version::One), self.tables.v2.then_some(Version::Two)].into_iter().flatten()
    }

    fn tables(&mut self) -> Result<Tables, TryAgain> {
        let names: Vec<String> =
            self.database
                .rows("SELECT name FROM sqlite_schema WHERE type = 'table'", [], |row| row.get(0))?;
        let has = |table| names.iter().any(|name| name == table);
        Ok(Tables {
            v1: has("session") && has("message"),
            v2: has("session_v2"),
            sequences: has("event_sequence"),
            parts: has("session_part"),
        })
    }

    /// A session's time moves with each prompt.
    fn used_since(&mut self, time: Timestamp) -> Result<Vec<SessionId>, TryAgain> {
        let mut ids = Vec::new();
        for table in self.formats().map(Version::table) {
            let query = format!(
                "SELECT id FROM {table} WHERE time_updated > ? ORDER BY time_updated DESC LIMIT {MOST_SESSIONS}"
            );
            ids.extend(self.database.rows(&query, [time.as_millisecond()], |row| row.get::<_, String>(0))?);
        }
        Ok(ids.into_iter().map(SessionId::new).collect())
    }

    fn numbers(&mut self, ids: Vec<SessionId>) -> Result<BTreeMap<SessionId, Option<i64>>, TryAgain> {
        let query = "SELECT seq + 1 FROM event_sequence WHERE aggregate_id = ?";
        ids.into_iter().map(|id| self.sequence(query, [id.as_str()]).map(|number| (id, number))).collect()
    }

    /// None in an older database, where each session is read at each scan.
    fn sequence(&mut self, query: &str, parameters: impl rusqlite::Params) -> Result<Option<i64>, TryAgain> {
        if self.tables.sequences { Ok(self.number(query, parameters)?.or(Some(0))) } else { Ok(None) }
    }

    fn number(&mut self, query: &str, parameters: impl rusqlite::Params) -> Result<Option<i64>, TryAgain> {
        Ok(self.database.rows(query, parameters, |row| row.get(0))?.pop().flatten())
    }

    fn head(&mut self, id: &SessionId, format: Version) -> Result<Option<Head>, TryAgain> {
        let (table, busy) = (format.table(), if format == Version::Two { "time_busy" } else { "NULL" });
        let query = format!(
            "SELECT parent_id, directory, title, version, time_created, time_updated, time_archived, permission, {busy} \
             FROM {table} WHERE id = ?"
        );
        let may_have_parts = self.tables.parts;
        let mut found = self.database.rows(&query, [id.as_str()], |row| {
            let text = |column| row.get::<_, Option<String>>(column);
            Ok(Head {
                id: id.clone(),
                format,
                parent: text(0)?.map(SessionId::new),
                folder: text(1)?.unwrap_or_default(),
                title: text(2)?
                    .filter(|title| !title.starts_with("New session - "))
                    .and_then(|it| title_from(&it)),
                release: text(3)?,
                created: millis(row, 4)?,
                updated: millis(row, 5)?,
                is_archived: millis(row, 6).is_ok(),
                denies_questions: text(7)?.is_some_and(|rules| denies_questions(&rules)),
                busy_since: millis(row, 8).ok(),
                may_have_parts,
            })
        })?;
        Ok(found.pop())
    }
}

impl Version {
    fn table(self) -> &'static str {
        match self {
            Version::One => "session",
            Version::Two => "session_v2",
        }
    }
}

fn denies_questions(rules: &str) -> bool {
    let rules: Vec<Object> = serde_json::from_str(rules).unwrap_or_default();
    rules.iter().any(|rule| rule.word("permission") == "question" && rule.word("action") == "deny")
}

pub(super) fn millis(row: &Row, column: usize) -> rusqlite::Result<Timestamp> {
    Ok(Timestamp::from_millisecond(row.get(column)?).unwrap_or_default())
}

/// A column that holds no object reads as an empty one, so that one damaged row hides no other.
pub(super) fn with_json<T>(row: &Row, column: usize, read: impl FnOnce(&Object) -> T) -> rusqlite::Result<T> {
    let text = String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or_default());
    Ok(read(&Object::parse(&text).unwrap_or_default()))
}
