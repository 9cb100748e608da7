use adapters::{Provider, SessionId};
use aggregator::{Key, Snapshot, State};

use super::*;

/// A session is a letter, which is also its title. A capital one has finished; the others are working.
fn view(letters: &str) -> View {
    let session = |letter: char| {
        let state = if letter.is_uppercase() { State::YourTurn } else { State::Working };
        let name = letter.to_lowercase().to_string();
        let session = Session::new(Provider::ALL[0], SessionId::new(&name), state, Timestamp::now());
        Arc::new(Session { key: Some(Key::new(&name)), title: Some(letter.into()), ..session })
    };
    let snapshot = Snapshot { sessions: letters.chars().map(session).collect(), ..Snapshot::default() };
    View { snapshot: Arc::new(snapshot), ..View::default() }
}

fn rows_after(tray: &mut Tray, letters: &str, now: Instant) -> String {
    tray.update(&view(letters), false, now);
    tray.rows.iter().filter_map(|row| row.title.clone()).collect()
}

fn text(model: &Model, place: usize) -> &str {
    match &model.entries[place] {
        Entry::Item(text, _) | Entry::Check(text, ..) => text,
        Entry::Separator => "",
    }
}

#[test]
fn rows_move_only_when_urgency_demands_it() {
    let (mut tray, now) = (Tray::default(), Instant::now());
    for (sessions, rows) in [("abc", "abc"), ("cba", "abc"), ("Cba", "Cab"), ("bac", "cab"), ("bd", "db")] {
        assert_eq!(rows_after(&mut tray, sessions, now), rows, "for {sessions}");
    }
}

#[test]
fn a_full_menu_gives_way_only_to_a_more_urgent_session() {
    let (mut tray, now) = (Tray::default(), Instant::now());
    assert_eq!(rows_after(&mut tray, "abcdefghijkl", now), "abcdefghij");
    assert_eq!(rows_after(&mut tray, "lkabcdefghij", now), "abcdefghij");
    assert_eq!(rows_after(&mut tray, "Lkabcdefghij", now), "Labcdefghi");
    assert_eq!(text(&tray.shown.unwrap(), 10), "2 more…");
}

#[test]
fn an_open_menu_changes_its_text_but_not_its_rows() {
    let (mut tray, now) = (Tray::default(), Instant::now());
    rows_after(&mut tray, "abc", now);
    tray.interpret(Gesture::MenuOpened, now);
    rows_after(&mut tray, "abc", now);
    assert_eq!(rows_after(&mut tray, "Cda", now), "abC");
    assert_eq!(rows_after(&mut tray, "Cda", now + MENU_VISIT), "Cda");
}

#[test]
fn a_menu_that_opens_again_is_up_to_date() {
    let (mut tray, now) = (Tray::default(), Instant::now());
    for sessions in ["abc", "Cda"] {
        tray.interpret(Gesture::MenuOpened, now);
        assert_eq!(rows_after(&mut tray, sessions, now), sessions);
    }
}

#[test]
fn a_click_does_not_land_on_a_row_that_has_just_moved_in() {
    let (mut tray, start) = (Tray::default(), Instant::now());
    rows_after(&mut tray, "ab", start);
    let later = start + MENU_VISIT;
    rows_after(&mut tray, "Ba", later);
    assert_eq!(tray.interpret(Gesture::Chose(0), later + REACTION_TIME / 2), None);
    let open = Action::open(&view("B").snapshot.sessions[0]);
    assert_eq!(tray.interpret(Gesture::Chose(0), later + REACTION_TIME), Some(open));
}

#[test]
fn nothing_is_sent_unless_something_shown_has_changed() {
    let (mut tray, now) = (Tray::default(), Instant::now());
    assert!(tray.update(&view("ab"), false, now).is_some());
    assert!(tray.update(&view("ba"), false, now).is_none());
    let model = tray.update(&view("Ba"), false, now).unwrap();
    assert!(model.tooltip.starts_with("1 session needs you\n"), "{}", model.tooltip);
}

#[test]
fn a_title_stays_one_short_line() {
    let mut view = view("A");
    let session = Arc::make_mut(&mut Arc::make_mut(&mut view.snapshot).sessions[0]);
    session.title = Some(format!("a\tb\n{}", "x".repeat(100)));
    session.project = Some("shop".into());
    let model = Tray::default().update(&view, false, Instant::now()).unwrap();
    let label =
        format!("● {} finished · a b {}…\u{200e} · shop · now", Provider::ALL[0].label(), "x".repeat(39));
    assert_eq!(text(&model, 0), label);
}
