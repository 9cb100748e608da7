//! Databases that no recording shows. The recordings themselves are in `fixtures/tapes`.

use std::fs;

use jiff::Timestamp;
use rusqlite::{Connection, params};
use tempfile::TempDir;

use super::store::Store;
use crate::turn::Phase;

const SESSION: &str = "id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated, time_archived, \
    permission, time_busy";
const USER: &str = r#"{"role":"user"}"#;
const OPEN: &str = r#"{"role":"assistant"}"#;
const STOPPED: &str = r#"{"role":"assistant","finish":"stop","time":{"completed":5000}}"#;
const ABORTED: &str =
    r#"{"role":"assistant","error":{"name":"MessageAbortedError"},"time":{"completed":5000}}"#;

struct OpenCode {
    writer: Connection,
    store: Store,
    folder: TempDir,
}

impl OpenCode {
    fn new() -> OpenCode {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("opencode.db");
        let writer = Connection::open(&path).unwrap();
        let tables = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
             CREATE TABLE session ({SESSION}); CREATE TABLE session_v2 ({SESSION});
             CREATE TABLE event_sequence (aggregate_id PRIMARY KEY, seq);
             CREATE TABLE message (id, session_id, time_created, data);
             CREATE TABLE part (id, message_id, time_updated, data);
             CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
             CREATE TABLE job (session_id, child_session_id, status)"
        );
        writer.execute_batch(&tables).unwrap();
        OpenCode { writer, store: Store::new(path), folder }
    }

    /// Creates the session at 1 s, or marks it as used.
    fn uses(&self, table: &str, id: &str, at: i64) {
        let statement = format!("REPLACE INTO {table} (id, time_created, time_updated) VALUES (?, 1000, ?)");
        self.writer.execute(&statement, params![id, at]).unwrap();
        self.changes(id);
    }

    fn says(&self, id: &str, at: i64, data: &str) {
        self.writer
            .execute("INSERT INTO message VALUES ('m' || ?2, ?1, ?2, ?3)", params![id, at, data])
            .unwrap();
        self.changes(id);
    }

    fn changes(&self, id: &str) {
        let statement = "INSERT INTO event_sequence VALUES (?, 0) ON CONFLICT DO UPDATE SET seq = seq + 1";
        self.writer.execute(statement, [id]).ok();
    }

    /// Each session that changed, of those used after 2 s, as "id phase".
    fn scan(&mut self) -> Vec<String> {
        let changes = self.store.scan(true, Timestamp::from_second(2).unwrap()).unwrap();
        let name = |phase: Phase| format!("{phase:?}").split('(').next().unwrap().to_lowercase();
        let line = |(id, stored): (_, Option<(_, super::message::Progress)>)| {
            format!("{id} {}", stored.map_or("deleted".into(), |(_, progress)| name(progress.turn.phase)))
        };
        changes.into_iter().map(line).collect()
    }
}

#[test]
fn only_what_changed_is_read_and_an_old_session_wakes_with_a_prompt() {
    let mut agent = OpenCode::new();
    for (id, used) in [("new", 3000), ("old", 1000)] {
        agent.uses("session", id, used);
        agent.says(id, 3000, STOPPED);
    }
    assert_eq!(agent.scan(), ["new completed"]);
    assert_eq!(agent.scan(), [""; 0]);
    agent.says("old", 6000, USER);
    agent.uses("session", "old", 6000);
    assert_eq!(agent.scan(), ["old open"]);
    agent
        .writer
        .execute_batch(
            "DELETE FROM session WHERE id = 'new'; DELETE FROM event_sequence WHERE aggregate_id = 'new'",
        )
        .unwrap();
    assert_eq!(agent.scan(), ["new deleted"]);
}

#[test]
fn the_newest_messages_decide() {
    let cases = [
        ("a prompt that waited behind an answer", &[(3000, STOPPED), (4000, USER)][..], "open"),
        ("one that waited behind an interruption", &[(3000, ABORTED), (4000, USER)], "idle"),
        ("one that follows an interruption", &[(3000, ABORTED), (6000, USER)], "open"),
        ("one that follows a kill", &[(3000, OPEN), (6000, USER)], "open"),
        ("a fork's copy", &[(500, STOPPED)], "unknown"),
        ("a damaged row", &[(3000, STOPPED), (6000, "{\"role\":")], "open"),
    ];
    for (name, messages, phase) in cases {
        let mut agent = OpenCode::new();
        agent.uses("session", "a", 3000);
        messages.iter().for_each(|(at, data)| agent.says("a", *at, data));
        assert_eq!(agent.scan(), [format!("a {phase}")], "{name}");
    }
}

#[test]
fn a_session_in_both_formats_goes_by_the_one_used_last() {
    let mut agent = OpenCode::new();
    agent.uses("session", "a", 3000);
    agent.says("a", 3000, STOPPED);
    agent.uses("session_v2", "a", 3000);
    agent
        .writer
        .execute_batch("INSERT INTO session_message VALUES ('m', 'a', 'user', 1, 3000, 3000, '{}')")
        .unwrap();
    assert_eq!(agent.scan(), ["a open"]);
    agent.uses("session", "a", 4000);
    assert_eq!(agent.scan(), ["a completed"]);
}

#[test]
fn a_database_that_numbers_no_changes_is_followed_too() {
    let mut agent = OpenCode::new();
    agent.writer.execute_batch("DROP TABLE event_sequence").unwrap();
    agent.uses("session", "a", 3000);
    agent.says("a", 3000, USER);
    assert_eq!(agent.scan(), ["a open"]);
    agent.says("a", 4000, STOPPED);
    assert_eq!(agent.scan(), ["a completed"]);
}

#[test]
fn a_failed_scan_loses_no_change() {
    let mut agent = OpenCode::new();
    agent.uses("session", "a", 3000);
    agent.says("a", 3000, STOPPED);
    agent.writer.execute_batch("ALTER TABLE part RENAME TO away").unwrap();
    assert!(agent.store.scan(true, Timestamp::UNIX_EPOCH).is_err());
    agent.writer.execute_batch("ALTER TABLE away RENAME TO part").unwrap();
    assert_eq!(agent.scan(), ["a completed"]);
}

/// Whatever a row holds, the session is read and the others are not hidden.
#[test]
fn damaged_rows_are_survived() {
    let part = r#"{"type":"tool","tool":"bash","callID":"c","state":{"status":"running","input":{"command":"é","timeout":9},"time":{"start":3000}}}"#;
    for seed in 0..100 {
        let (mut agent, mut random) = (OpenCode::new(), fastrand::Rng::with_seed(seed));
        let mut damaged = |text: &str| {
            let mut bytes = text.as_bytes().to_vec();
            let at = random.usize(..bytes.len());
            bytes.splice(at..(at + random.usize(..4)).min(bytes.len()), [random.u8(..)]);
            bytes
        };
        for id in ["a", "b"] {
            agent.uses("session", id, 3000);
        }
        agent.says("b", 4000, STOPPED);
        agent.writer.execute("INSERT INTO message VALUES ('m', 'a', 3000, ?)", [damaged(ABORTED)]).unwrap();
        agent.writer.execute("INSERT INTO part VALUES ('p', 'm', 3000, ?)", [damaged(part)]).unwrap();
        let found = agent.scan();
        assert!(found[0] != "a completed" && found[1] == "b completed", "seed {seed}: {found:?}");
    }
}

#[test]
fn reading_changes_none_of_its_files() {
    let mut agent = OpenCode::new();
    agent.uses("session", "a", 3000);
    agent.says("a", 3000, STOPPED);
    let folder = agent.folder.path().to_owned();
    // The index is left out: within one process, SQLite shares the writer's own mapping of it.
    let contents = || ["opencode.db", "opencode.db-wal"].map(|name| fs::read(folder.join(name)).unwrap());
    let before = contents();
    assert_eq!(agent.scan(), ["a completed"]);
    assert_eq!((contents(), folder.read_dir().unwrap().count()), (before, 3));
}

#[cfg(unix)]
#[test]
fn a_database_that_cannot_be_looked_at_is_not_taken_for_unused() {
    use crate::sqlite::TryAgain;

    let mut agent = OpenCode::new();
    let index = agent.folder.path().join("opencode.db-shm");
    fs::remove_file(&index).unwrap();
    assert!(matches!(agent.store.scan(true, Timestamp::UNIX_EPOCH), Err(TryAgain::NotInUse)));
    std::os::unix::fs::symlink(&index, &index).unwrap();
    assert!(matches!(agent.store.scan(true, Timestamp::UNIX_EPOCH), Err(TryAgain::Unreadable(_))));
}
