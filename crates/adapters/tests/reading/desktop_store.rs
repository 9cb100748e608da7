//! Claude Desktop's records name and archive a conversation, and never change its turn.

use std::fs;

use serde_json::{Value, json};
use yourturn_adapters::Client;

use crate::dialect::{CLAUDE, SESSION, line};
use crate::home::{Home, only};

const STORE: &str = "Claude/claude-code-sessions";

/// A file in the store with its contents, or with null if it is removed.
type Change = (&'static str, Value);
/// The title, whether it is archived, and whether it is the app's.
type Expected = (&'static str, bool, bool);

fn record(title: &str, last_activity: u64, is_archived: bool) -> Value {
    json!({
        "sessionId": "local_a", "cliSessionId": SESSION, "title": title,
        "lastActivityAt": last_activity, "isArchived": is_archived,
    })
}

#[test]
fn what_the_store_makes_of_a_conversation() {
    let (own, other, mark) = ("me/org/local_a.json", "work/org/local_a.json", "me/org/deleted_a");
    let named = || (own, record("Named", 1, false));
    let cleared = json!({"sessionId": "local_a", "cliSessionId": "next", "preClearCliSessionId": SESSION});
    let mistyped = json!({"sessionId": "local_a", "cliSessionId": SESSION, "title": 7, "isArchived": "no"});
    let cases: &[(&str, &[Change], Expected)] = &[
        ("no record", &[], ("Fix the login", false, false)),
        ("a record", &[named()], ("Named", false, true)),
        ("archived", &[named(), (own, record("Named", 2, true))], ("Named", true, true)),
        ("restored", &[(own, record("Named", 1, true)), named()], ("Named", false, true)),
        ("a newer duplicate", &[named(), (other, record("New", 2, true))], ("New", true, true)),
        ("an older duplicate", &[named(), (other, record("Old", 0, true))], ("Named", false, true)),
        ("deleted", &[named(), (mark, json!(1)), (own, Value::Null)], ("Named", true, true)),
        ("deleted, the mark last", &[named(), (own, Value::Null), (mark, json!(1))], ("Named", true, true)),
        ("deleted before it was seen", &[(mark, json!(1)), named()], ("Named", true, true)),
        (
            "waiting-input",
            &[named(), ("me/waiting-input/local_a.json", record("No", 9, true))],
            ("Named", false, true),
        ),
        (
            "below waiting-input",
            &[named(), ("me/org/waiting-input/local_a.json", record("No", 9, true))],
            ("Named", false, true),
        ),
        ("half rewritten", &[named(), (own, json!("{"))], ("Named", false, true)),
        ("left behind by /clear", &[(own, cleared)], ("Fix the login", true, true)),
        ("fields of the wrong type", &[(own, mistyped)], ("Fix the login", false, true)),
    ];
    for (name, changes, expected) in cases {
        let mut home = Home::new(&CLAUDE);
        let transcript = [CLAUDE.opening(), line(CLAUDE.completion, "end", "Done.")].concat();
        let before = only(home.append(CLAUDE.transcript, &transcript));
        for (file, contents) in *changes {
            let file = format!("{STORE}/{file}");
            if contents.is_null() {
                fs::remove_file(home.path(&file)).unwrap();
                home.read(&[&file]);
            } else {
                home.write(&file, contents.to_string().as_bytes());
            }
        }
        let after = only(home.read(&[]));
        let title = after.details.title.as_deref().unwrap();
        assert_eq!((title, after.is_archived, after.details.client == Client::Desktop), *expected, "{name}");
        assert_eq!(after.turn, before.turn, "{name}");
    }
}
