//! Reads an agent's SQLite database while the agent writes it.
//!
//! It creates and writes no file. The database is in WAL mode, where a reader makes no writer wait, and
//! each query is finished at once, so that the agent can recycle its write-ahead log.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Params, Row};

use crate::unreadable::unless_absent;

/// Queries follow an index to a few rows, so a cache of 64 KiB is enough. Sorting must make no file.
const SETTINGS: &str = "PRAGMA cache_size = -64; PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF";
/// The database itself, its write-ahead log, and that log's index.
const SUFFIXES: [&str; 3] = ["", "-wal", "-shm"];

pub(crate) struct Database {
    path: PathBuf,
    open: Option<Open>,
}

struct Open {
    connection: Connection,
    files: Vec<FileId>,
}

/// Why a query has no answer now. The caller keeps what it knew, and asks again later.
#[derive(Debug)]
pub(crate) enum TryAgain {
    /// There is no database, or it has no write-ahead log because no agent is using it.
    NotInUse,
    Unreadable(io::Error),
    Failed(rusqlite::Error),
}

impl Database {
    /// Nothing is opened before the first query.
    pub(crate) fn new(path: PathBuf) -> Database {
        Database { path, open: None }
    }

    pub(crate) fn rows<T>(
        &mut self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, TryAgain> {
        let open = self.take_or_open()?;
        let rows = open.connection.prepare(query)?.query_map(parameters, read)?.collect::<Result<_, _>>()?;
        // After an error the connection is dropped, so that the next query starts afresh.
        self.open = Some(open);
        Ok(rows)
    }

    /// Gives back the memory and the files until the next query.
    pub(crate) fn close(&mut self) {
        self.open = None;
    }

    fn take_or_open(&mut self) -> Result<Open, TryAgain> {
        let open = self.open.take();
        // SQLite would create a missing log or index, even for a reader.
        let files = SUFFIXES.iter().map(|suffix| FileId::of(&self.path, suffix)).collect::<Result<_, _>>()?;
        if let Some(open) = open.filter(|open| open.files == files) {
            return Ok(open);
        }
        let flags =
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(read_only_uri(&self.path), flags)?;
        connection.busy_timeout(Duration::ZERO)?;
        connection.execute_batch(SETTINGS)?;
        Ok(Open { connection, files })
    }
}

impl From<rusqlite::Error> for TryAgain {
    fn from(error: rusqlite::Error) -> TryAgain {
        TryAgain::Failed(error)
    }
}

/// Without `readonly_shm`, a reader writes to the log's index.
fn read_only_uri(path: &Path) -> String {
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}"));
    format!("file:{}?mode=ro&readonly_shm=1", escaped.collect::<String>())
}

/// Tells a file from one that has taken its place.
#[derive(PartialEq, Eq)]
struct FileId(u64);

impl FileId {
    fn of(database: &Path, suffix: &str) -> Result<FileId, TryAgain> {
        let mut path = database.as_os_str().to_owned();
        path.push(suffix);
        let file = unless_absent(std::fs::metadata(path)).map_err(TryAgain::Unreadable)?;
        file.filter(Metadata::is_file).map(|file| FileId::from(&file)).ok_or(TryAgain::NotInUse)
    }

    #[cfg(unix)]
    fn from(file: &Metadata) -> FileId {
        FileId(std::os::unix::fs::MetadataExt::ino(file))
    }

    /// Windows lets nobody replace a file that SQLite has open.
    #[cfg(not(unix))]
    fn from(_: &Metadata) -> FileId {
        FileId(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(path: &Path, note: &str) -> Connection {
        let connection = Connection::open(path).unwrap();
        connection.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)").unwrap();
        connection.execute("INSERT INTO notes VALUES (?)", [note]).unwrap();
        connection.busy_timeout(Duration::ZERO).unwrap();
        connection
    }

    fn notes(database: &mut Database) -> Result<Vec<String>, TryAgain> {
        database.rows("SELECT text FROM notes", [], |row| row.get(0))
    }

    #[test]
    fn it_follows_a_writer_and_holds_up_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("50% #1 é.db");
        let (writer, mut database) = (agent(&path, "first"), Database::new(path));
        assert_eq!(notes(&mut database).unwrap(), ["first"]);

        writer.execute_batch("BEGIN IMMEDIATE; INSERT INTO notes VALUES ('second')").unwrap();
        assert_eq!(notes(&mut database).unwrap(), ["first"]);
        writer.execute_batch("COMMIT").unwrap();
        assert_eq!(notes(&mut database).unwrap(), ["first", "second"]);

        let was_blocked = writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        assert_eq!(was_blocked, Ok(false));
        assert!(matches!(database.rows("DELETE FROM notes", [], |_| Ok(())), Err(TryAgain::Failed(_))));
        assert_eq!(notes(&mut database).unwrap().len(), 2);
    }

    #[test]
    fn it_creates_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("agent.db");
        let mut database = Database::new(path.clone());
        assert!(matches!(notes(&mut database), Err(TryAgain::NotInUse)));
        drop(agent(&path, "first"));
        assert!(matches!(notes(&mut database), Err(TryAgain::NotInUse)));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn it_reopens_a_replaced_database() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("agent.db");
        let (_old, mut database) = (agent(&path, "old"), Database::new(path.clone()));
        assert_eq!(notes(&mut database).unwrap(), ["old"]);
        for file in folder.path().read_dir().unwrap() {
            std::fs::remove_file(file.unwrap().path()).unwrap();
        }
        let _new = agent(&path, "new");
        assert_eq!(notes(&mut database).unwrap(), ["new"]);
    }
}
