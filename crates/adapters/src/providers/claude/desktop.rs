//! Claude Desktop's store, which gives its conversations their titles and archives them.
//!
//! Its `lastActivityAt` moves seconds after a turn has completed. So it only chooses between
//! duplicate records, and never counts as activity or as a reply.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use watcher::{Area, Steady};

use crate::details::title_from;
use crate::ids::SessionId;
use crate::jsonl::{self, Object};
use crate::source::{World, file_name};

const APP_FOLDERS: &[&str] = if cfg!(windows) {
    &["Claude", "Claude-3p", r"Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude"]
} else {
    &["Claude", "Claude-3p"]
};

pub(super) struct Store {
    folders: Vec<PathBuf>,
    records: BTreeMap<PathBuf, Record>,
}

pub(super) struct Record {
    /// The id that the app's links take.
    pub(super) id: Option<String>,
    session: SessionId,
    /// The transcripts that the conversation has left behind.
    earlier_sessions: Vec<SessionId>,
    pub(super) title: Option<String>,
    is_archived: bool,
    last_activity: Option<Timestamp>,
    read: Steady,
}

impl Store {
    pub(super) fn new(applications: &[PathBuf]) -> Store {
        let apps = applications.iter().flat_map(|base| APP_FOLDERS.iter().map(move |app| base.join(app)));
        Store {
            folders: apps.map(|app| app.join("claude-code-sessions")).collect(),
            records: BTreeMap::new(),
        }
    }

    pub(super) fn areas(&self) -> impl Iterator<Item = Area> {
        let accepts = |name: &str| {
            name.starts_with("local_") && name.ends_with(".json") || name.starts_with("deleted_")
        };
        self.folders.iter().map(move |folder| Area {
            folder: folder.clone(),
            depth: 2,
            accepts,
            is_never_cold: false,
        })
    }

    /// Reads `path` if it is a record, or the mark of a deleted one.
    pub(super) fn read(&mut self, path: &Path, world: &World) {
        // Records lie in <account>/<organisation>. `waiting-input` reuses their names for other things.
        let is_ours =
            path.ancestors().nth(3).is_some_and(|folder| self.folders.iter().any(|ours| ours == folder));
        if !is_ours || path.parent().is_some_and(|folder| file_name(folder) == "waiting-input") {
            return;
        }
        let uuid = file_name(path)
            .trim_start_matches("local_")
            .trim_start_matches("deleted_")
            .trim_end_matches(".json");
        let file = path.with_file_name(format!("local_{uuid}.json"));
        let is_deleted = path.with_file_name(format!("deleted_{uuid}")).exists();
        // One that has gone is kept until it is cold, since the mark of its deletion may follow.
        if let Ok(Some(record)) =
            jsonl::read_document(&file, |record| Record::parse(record, world.now.steady))
        {
            self.records.insert(file.clone(), record);
        }
        if let Some(record) = self.records.get_mut(&file) {
            record.is_archived |= is_deleted;
        }
    }

    /// The newest record that names the session, and whether the app has put the session away.
    pub(super) fn record_of(&self, session: &SessionId) -> Option<(&Record, bool)> {
        let naming = self.records.values().filter(|record| record.names(session));
        let newest = naming.max_by_key(|record| (record.session == *session, record.last_activity))?;
        Some((newest, newest.is_archived || newest.session != *session))
    }

    pub(super) fn forget_cold(&mut self, world: &World, is_followed: impl Fn(&SessionId) -> bool) {
        self.records.retain(|_, record| {
            record.read + world.horizon >= world.now.steady || is_followed(&record.session)
        });
    }
}

impl Record {
    fn parse(record: &Object, read: Steady) -> Option<Record> {
        let mut earlier_sessions: Vec<SessionId> = record.get("priorCliSessionIds").unwrap_or_default();
        earlier_sessions.extend(record.get("preClearCliSessionId"));
        Some(Record {
            id: record.string("sessionId"),
            session: record.get("cliSessionId")?,
            earlier_sessions,
            title: title_from(&record.word("title")),
            is_archived: record.is_true("isArchived"),
            last_activity: record.millis("lastActivityAt"),
            read,
        })
    }

    fn names(&self, session: &SessionId) -> bool {
        self.session == *session || self.earlier_sessions.contains(session)
    }
}
