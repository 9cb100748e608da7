//! Any bytes as the rows of OpenCode's database, in both of its formats, and as its log.

#![no_main]

use std::path::Path;

use rusqlite::Connection;

const SESSION: &str = "id, parent_id, directory, title, version, time_created, time_updated, time_archived, \
    permission, time_busy";
/// `seed.sh` relies on this order. The log comes after these.
const ROWS: &[&str] = &[
    "INSERT INTO message SELECT count(*), 'a', count(*), ? FROM message",
    "INSERT INTO part SELECT count(*), max(id), 0, ? FROM message",
    "INSERT INTO session_message SELECT count(*), 'b', 'assistant', count(*), 0, 0, ? FROM session_message",
    "INSERT INTO session_message SELECT count(*), 'b', 'idle', count(*), 0, 0, ? FROM session_message",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut database = None;
    yourturn_fuzz::parse_after_each("opencode", input, |root, which, how, text| {
        match ROWS.get(usize::from(which) % (ROWS.len() + 1)) {
            Some(row) => {
                database.get_or_insert_with(|| create(root)).execute(row, [text]).unwrap();
                root.join("opencode.db-wal")
            }
            None => yourturn_fuzz::change(root.join("log/opencode.log"), how, text),
        }
    });
});

fn create(root: &Path) -> Connection {
    let database = Connection::open(root.join("opencode.db")).unwrap();
    let tables = format!(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
         CREATE TABLE session ({SESSION}); CREATE TABLE session_v2 ({SESSION});
         CREATE TABLE message (id TEXT, session_id, time_created, data);
         CREATE TABLE part (id, message_id TEXT, time_updated, data);
         CREATE TABLE session_message (id TEXT, session_id, type, seq, time_created, time_updated, data);
         CREATE TABLE job (session_id, child_session_id, status);
         INSERT INTO session (id, time_created, time_updated) VALUES ('a', 0, 4000000000000);
         INSERT INTO session_v2 (id, time_created, time_updated) VALUES ('b', 0, 4000000000000)"
    );
    database.execute_batch(&tables).unwrap();
    database
}
