//! A file that cannot be read is unknown, is reported, and is tried again. Even root cannot read a link to itself.

use std::fs;

use yourturn_adapters::{Owner, Phase, Reading, Role, Status};

use crate::dialect::{CLAUDE, COPILOT, GEMINI, SESSION, line};
use crate::home::{Home, only};

impl Home {
    fn make_unreadable(&mut self, file: &str) {
        self.append_unseen(file, b"");
        fs::remove_file(self.path(file)).unwrap();
        std::os::unix::fs::symlink(self.path(file), self.path(file)).unwrap();
    }

    /// The parser must have told of the trouble, and must come back to the file with no event.
    fn mend(&mut self, file: &str, text: &str) -> Reading {
        assert!(self.read(&[]).troubles.concat().starts_with("Cannot read"));
        fs::remove_file(self.path(file)).unwrap();
        self.append_unseen(file, text.as_bytes());
        let reading = self.read(&[]);
        assert_eq!(reading.troubles, [""; 0]);
        reading
    }
}

#[test]
fn claudes_entry_keeps_its_last_value() {
    const ENTRY: &str = "sessions/1.json";
    let entry = |status| format!(r#"{{"pid":{},"sessionId":"s","status":"{status}"}}"#, std::process::id());
    let mut home = Home::new(&CLAUDE);
    let before = only(home.write(ENTRY, entry("busy").as_bytes()));
    assert!(matches!(before.owner, Owner::Present { .. }));
    home.make_unreadable(ENTRY);
    assert_eq!(only(home.read(&[ENTRY])), before);
    assert!(matches!(only(home.mend(ENTRY, &entry("idle"))).status, Some(Status::AtPrompt { .. })));
}

#[test]
fn copilots_lock_is_not_taken_for_absent() {
    let start =
        r#"{"type":"session.start","timestamp":"2027-01-02T08:00:00Z","data":{"copilotVersion":"1.0.102"}}"#;
    let (mut home, lock) = (Home::new(&COPILOT), &format!("session-state/{SESSION}/inuse.{}.lock", i32::MAX));
    home.make_unreadable(lock);
    assert_eq!(only(home.append(COPILOT.transcript, &line(start, "", ""))).owner, Owner::Unknown);
    assert_eq!(only(home.mend(lock, "")).owner, Owner::Gone { at: None, was_killed: true });
}

#[test]
fn copilots_flag_keeps_its_last_value() {
    const FLAGS: &str = "open-sessions-state.json";
    let flag = |is_working| {
        format!(r#"{{"{SESSION}":{{"working":{is_working},"refreshedAt":"2027-01-02T09:00:00Z"}}}}"#)
    };
    let mut home = Home::new(&COPILOT);
    home.append(COPILOT.transcript, &[COPILOT.opening(), line(COPILOT.completion, "end", "Done.")].concat());
    home.write(FLAGS, flag(true).as_bytes());
    home.make_unreadable(FLAGS);
    assert!(matches!(only(home.read(&[FLAGS])).turn.phase, Phase::Lingering(_)));
    assert!(matches!(only(home.mend(FLAGS, &flag(false))).turn.phase, Phase::Completed(_)));
}

#[test]
fn geminis_log_does_not_show_that_nobody_typed() {
    const LOG: &str = "tmp/shop/logs.json";
    let mut home = Home::new(&GEMINI);
    home.append(GEMINI.transcript, &line(GEMINI.head, "", ""));
    home.make_unreadable(LOG);
    home.read(&[LOG]);
    assert_eq!(
        only(home.append(GEMINI.transcript, &line(GEMINI.prompt, "1", "Fix it"))).role,
        Role::Conversation
    );
    assert_eq!(only(home.mend(LOG, "[]")).role, Role::Automation);
}

#[test]
fn geminis_folder_is_found_later() {
    const FOLDER: &str = "tmp/shop/.project_root";
    let mut home = Home::new(&GEMINI);
    home.make_unreadable(FOLDER);
    assert_eq!(only(home.append(GEMINI.transcript, &GEMINI.opening())).details.cwd, None);
    assert_eq!(only(home.mend(FOLDER, "/shop")).details.cwd.as_deref(), Some("/shop"));
}
