//! Errors that are no answer, and file times that are wrong.

use crate::dialect::CLAUDE;
use crate::home::{Home, only};

#[cfg(unix)]
#[test]
fn an_entry_that_cannot_be_read_keeps_its_last_value_and_is_tried_again() {
    use std::fs;

    use yourturn_adapters::{Owner, Status};

    const ENTRY: &str = "sessions/1.json";
    let entry = |status| format!(r#"{{"pid":{},"sessionId":"s","status":"{status}"}}"#, std::process::id());
    let mut home = Home::new(&CLAUDE);
    let before = only(home.write(ENTRY, entry("busy").as_bytes()));
    assert!(matches!(before.owner, Owner::Present { .. }));

    // Even root cannot read a link to itself.
    fs::remove_file(home.path(ENTRY)).unwrap();
    std::os::unix::fs::symlink(home.path(ENTRY), home.path(ENTRY)).unwrap();
    let during = home.read(&[ENTRY]);
    assert!(during.troubles[0].starts_with("Cannot read"));
    assert_eq!(only(during), before);

    fs::remove_file(home.path(ENTRY)).unwrap();
    home.append_unseen(ENTRY, entry("idle").as_bytes());
    let after = home.read(&[]);
    assert!(after.troubles.is_empty());
    assert!(matches!(only(after).status, Some(Status::AtPrompt { .. })));
}

#[test]
fn a_fresh_file_with_old_records_is_cold() {
    let prompt = |year| format!(r#"{{"type":"user","timestamp":"{year}-01-01T00:00:00Z"}}"#);
    let mut home = Home::new(&CLAUDE);
    assert_eq!(home.write("projects/p/old.jsonl", prompt(2020).as_bytes()).evidence, []);
    assert_eq!(only(home.write("projects/p/new.jsonl", prompt(2027).as_bytes())).id.as_str(), "new");
}
