//! A program of its own, since logging takes over the whole process's panics.

use std::{fs, thread};

use yourturn::storage::logs;

#[test]
fn a_panic_is_logged_with_its_place_and_without_its_message() {
    let folder = tempfile::tempdir().unwrap();
    let logging = logs::start(folder.path().to_owned(), || None);
    thread::spawn(|| panic!("canary")).join().unwrap_err();
    drop(std::panic::take_hook());
    drop(logging);

    let [_, log] = logs::files(folder.path(), "monitor");
    let log = fs::read_to_string(log).unwrap();
    assert!(log.contains(&format!("panic at {}", file!())) && !log.contains("canary"), "{log}");
}
