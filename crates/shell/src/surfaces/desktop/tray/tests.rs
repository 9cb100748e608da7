use std::sync::Arc;

use aggregator::State::{Working, YourTurn};
use aggregator::{Session, Snapshot};

use super::menu::{self, Entry};
use super::state::{MENU_VISIT, REACTION_TIME};
use super::*;
use crate::inbox::samples;
use crate::surfaces::desktop::messages::{Action, Switch};

/// A session is a letter, which is also its label. A capital one has finished; the others are working.
fn view(letters: &str) -> View {
    let session = |letter: char| {
        let state = if letter.is_uppercase() { YourTurn } else { Working };
        let id = format!("claude/{}", letter.to_lowercase());
        Arc::new(samples::session(&id, state, 0, &letter.to_string(), ""))
    };
    showing(Snapshot { sessions: letters.chars().map(session).collect(), ..Snapshot::default() })
}

fn showing(snapshot: Snapshot) -> View {
    View { snapshot: Arc::new(snapshot), ..View::default() }
}

fn text(entry: &Entry) -> &str {
    match entry {
        Entry::Item(text, _) | Entry::Check(text, ..) => text,
        Entry::Submenu(text, _) => text,
        Entry::Separator => "",
    }
}

/// The labels in the menu, if it has changed.
fn rows_after(tray: &mut State, letters: &str, now: Instant) -> Option<String> {
    let entries = tray.update(&view(letters), false, now)?.entries;
    let rows = entries.iter().filter(|entry| matches!(entry, Entry::Item(_, Some(Action::Open(..)))));
    Some(rows.filter_map(|entry| text(entry).chars().last()).collect())
}

#[test]
fn the_menu_is_short_however_many_sessions_and_problems_there_are() {
    let problems = (0..30).map(|number| number.to_string()).collect();
    let view =
        showing(Snapshot { problems, ..Snapshot::clone(&view("Abcdefghijklmnopqrstuvwxyz").snapshot) });
    let entries = State::default().update(&view, false, Instant::now()).unwrap().entries;
    let texts: Vec<_> = entries.iter().map(text).filter(|text| !text.is_empty()).collect();
    assert_eq!((texts.len(), texts[8], texts[16]), (17, "All 26 sessions…", "30 problems…"));
}

#[test]
fn an_open_menu_changes_its_text_but_not_its_rows() {
    let (mut tray, now) = (State::default(), Instant::now());
    tray.interpret(Gesture::MenuOpened, now);
    rows_after(&mut tray, "abc", now);
    assert_eq!(rows_after(&mut tray, "Cda", now).unwrap(), "abC");
    assert_eq!(rows_after(&mut tray, "Cda", now + MENU_VISIT).unwrap(), "Cda");
}

#[test]
fn a_menu_that_opens_again_is_up_to_date() {
    let (mut tray, now) = (State::default(), Instant::now());
    for sessions in ["abc", "Cda"] {
        tray.interpret(Gesture::MenuOpened, now);
        assert_eq!(rows_after(&mut tray, sessions, now).unwrap(), sessions);
    }
}

#[test]
fn a_click_does_not_land_on_a_row_that_has_just_moved_in() {
    let (mut tray, start) = (State::default(), Instant::now());
    rows_after(&mut tray, "ab", start);
    let later = start + MENU_VISIT;
    rows_after(&mut tray, "Ba", later);
    assert_eq!(tray.interpret(Gesture::Chose(0), later + REACTION_TIME / 2), None);
    let open = Action::open(&view("B").snapshot.sessions[0]);
    assert_eq!(tray.interpret(Gesture::Chose(0), later + REACTION_TIME), Some(open));
}

#[test]
fn entries_in_and_after_the_submenu_do_what_they_say() {
    let (mut tray, now) = (State::default(), Instant::now());
    let entries = tray.update(&view(""), false, now).unwrap().entries;
    for (label, action) in [("Sound", Action::Set(Switch::Sound, true)), ("Quit", Action::Quit)] {
        let number = menu::numbered(&entries).iter().position(|entry| text(entry) == label).unwrap();
        assert_eq!(tray.interpret(Gesture::Chose(number), now), Some(action));
    }
}

#[test]
fn nothing_is_sent_unless_something_shown_has_changed() {
    let (mut tray, now) = (State::default(), Instant::now());
    assert!(rows_after(&mut tray, "ab", now).is_some());
    assert!(rows_after(&mut tray, "ab", now).is_none());
    assert_eq!(
        tray.update(&view("Ba"), false, now).unwrap().tooltip,
        "1 finished · 1 working\nClaude: finished"
    );
}

#[test]
fn hostile_text_stays_one_short_line() {
    let hostile = format!("a\tb\n\u{202e}{}", "x".repeat(1 << 20));
    let said = samples::session("claude/a", YourTurn, 0, "shop", &hostile);
    for session in [said.clone(), Session { excerpt: None, title: Some(hostile), ..said }] {
        let model = State::default().update(&showing(samples::snapshot([session])), false, Instant::now());
        let row = text(&model.as_ref().unwrap().entries[0]);
        assert!(row.starts_with("● finished · shop · a b ") && row.chars().count() <= 80, "{row:?}");
        assert!(!row.contains(['\t', '\n', '\u{202e}']), "{row:?}");
    }
}
