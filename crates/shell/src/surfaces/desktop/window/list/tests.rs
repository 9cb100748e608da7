use std::sync::Arc;

use aggregator::{Host, Key, Link, Snapshot, State};
use winit::keyboard::NamedKey::{ArrowDown, ArrowUp, Backspace, Delete, End, Enter, Escape, Home};

use super::layout::Note;
use super::*;
use crate::inbox::samples::{self, NOW};
use crate::surfaces::desktop::draw::{Point, Rect};
use crate::surfaces::desktop::messages::Appearance;
use crate::surfaces::desktop::window::view::outline::{target_of, tree};
use crate::surfaces::desktop::window::view::placement::LIST;

/// Each word is a session's label, most urgent first. It works, unless `?` says that it is blocked, `!` that
/// it has finished, or `.` that it is idle.
fn snapshot(sessions: &str) -> Snapshot {
    let session = |word: &str| {
        let name = word.trim_end_matches(['?', '!', '.']);
        let state = match &word[name.len()..] {
            "?" => State::NeedsInput,
            "!" => State::YourTurn,
            "." => State::Idle,
            _ => State::Working,
        };
        Arc::new(samples::session(&format!("codex/{name}"), state, 0, name, ""))
    };
    Snapshot { sessions: sessions.split_whitespace().map(session).collect(), ..Snapshot::default() }
}

fn opened(sessions: &str) -> List {
    let mut list = List::default();
    list.show(snapshot(sessions));
    list.handle(Input::Resized(LIST.width, LIST.height), NOW);
    list
}

fn many() -> String {
    (0..40).map(|number| format!("s{number} ")).collect()
}

impl List {
    fn show(&mut self, snapshot: Snapshot) {
        self.receive(ToWindow::Sessions { snapshot: snapshot.into(), theme: Appearance::System }, NOW);
    }

    fn key(&mut self, key: NamedKey) -> Option<Reaction> {
        self.handle(Input::Key(key), NOW)
    }

    fn point(&mut self, point: Point) {
        self.handle(Input::Pointer(Some(point)), NOW);
    }

    fn click_at(&mut self, point: Point) -> Option<Reaction> {
        self.point(point);
        self.handle(Input::Press, NOW);
        self.handle(Input::Release, NOW)
    }

    fn area_of(&self, name: &str) -> Rect {
        let is_it = |line: &Line| line.row().is_some_and(|row| row.label == name);
        self.placed(self.layout().body).find(|(line, _)| is_it(line)).unwrap().1
    }

    fn shows(&self, name: &str) -> bool {
        let (body, row) = (self.layout().body, self.area_of(name));
        row.y >= body.y && row.bottom() <= body.bottom()
    }

    /// The lines, with the selected one in brackets.
    fn text(&self) -> String {
        let word = |line: &Line| match line {
            Line::Heading(group, _) => format!("{group}:"),
            Line::Newcomers => "new:".to_owned(),
            Line::Row(row) if self.is_selected(row) => format!("[{}]", row.label),
            Line::Row(row) => row.label.clone(),
            Line::Gone(row) => format!("-{}", row.label),
        };
        self.lines.iter().map(word).collect::<Vec<_>>().join(" ")
    }
}

fn opens(session: &str) -> Option<Reaction> {
    Some(Reaction::Ask(Action::open(&snapshot(session).sessions[0])))
}

#[test]
fn it_opens_grouped_with_the_most_urgent_selected_and_in_sight() {
    assert!(!List::default().is_wanted());
    assert_eq!(opened("a! b? c d.").text(), "Blocked: b Done: [a] Working: c Idle: d");
    assert!(opened(&format!("a! {}", many())).shows("a"));
}

#[test]
fn arrows_skip_headings_and_stop_at_the_ends() {
    let mut list = opened("a! b c");
    for (key, expected) in [
        (ArrowUp, "Done: [a] Working: b c"),
        (ArrowDown, "Done: a Working: [b] c"),
        (End, "Done: a Working: b [c]"),
        (ArrowDown, "Done: a Working: b [c]"),
        (Home, "Done: [a] Working: b c"),
    ] {
        list.key(key);
        assert_eq!(list.text(), expected, "after {key:?}");
    }
}

#[test]
fn enter_follows_the_session_and_not_its_place() {
    let mut list = opened("a b");
    list.show(snapshot("b! a"));
    assert_eq!(list.key(Enter), opens("a"));
    assert_eq!(list.key(Delete), None);
    list.show(snapshot("b!"));
    assert_eq!(list.key(Enter), None);
    list.key(ArrowDown);
    assert_eq!(list.key(Delete), Some(Reaction::Ask(Action::Dismiss(vec![Key::new("b")]))));
}

#[test]
fn typing_filters_and_escape_clears_before_it_closes() {
    for (typed, expected) in [
        ("ÉTÉ", "Working: [été]"),
        ("tests api", "Working: [api-tests]"),
        ("finished", "Done: [api]"),
        ("api\u{1b}", "Done: [api] Working: api-tests"),
        ("nothing", ""),
    ] {
        let mut list = opened("api! été api-tests");
        list.handle(Input::Text(typed.to_owned()), NOW);
        assert_eq!(list.text(), expected, "after {typed:?}");
        assert_eq!(list.key(Escape), None);
        assert_eq!(list.text(), "Done: [api] Working: été api-tests");
        assert_eq!(list.key(Escape), Some(Reaction::Close));
    }
}

#[test]
fn backspace_widens_the_filter() {
    let mut list = opened("日本 日記");
    list.handle(Input::Text("日記".to_owned()), NOW);
    assert_eq!(list.text(), "Working: [日記]");
    list.key(Backspace);
    assert_eq!(list.text(), "Working: [日本] 日記");
}

#[test]
fn rows_do_not_move_under_the_pointer() {
    let mut list = opened("a b c d");
    let place = list.area_of("c");
    list.point(place.centre());
    list.show(snapshot("e! d! a c"));
    assert_eq!(list.text(), "Working: [a] -b c d new: e");
    assert_eq!(list.click_at(place.centre()), opens("c"));
    list.handle(Input::Pointer(None), NOW);
    assert_eq!(list.text(), "Done: e d Working: a [c]");
}

#[test]
fn notes_do_not_move_rows_and_a_gone_row_takes_no_click() {
    let mut list = opened("a b");
    let (a, b) = (list.area_of("a"), list.area_of("b"));
    list.point(a.centre());
    list.show(Snapshot { paused: true, ..snapshot("b") });
    assert_eq!(list.area_of("b"), b);
    assert_eq!(list.click_at(a.centre()), None);
}

#[test]
fn a_press_on_one_handoff_does_not_dismiss_the_next() {
    let mut list = opened("a!");
    let button = layout::dismiss_button(list.area_of("a")).centre();
    assert_eq!(list.click_at(button), Some(Reaction::Ask(Action::Dismiss(vec![Key::new("a")]))));
    list.handle(Input::Press, Timestamp::MAX);
    let mut next = snapshot("a!");
    Arc::make_mut(&mut next.sessions[0]).key = Some(Key::new("later"));
    list.show(next);
    assert_eq!(list.handle(Input::Release, NOW), None);
}

#[test]
fn a_double_click_acts_once() {
    let mut list = opened("a");
    let row = list.area_of("a").centre();
    assert_eq!([list.click_at(row), list.click_at(row)], [opens("a"), None]);
    list.handle(Input::Press, NOW + Duration::from_secs(1));
    assert_eq!(list.handle(Input::Release, NOW), opens("a"));
}

#[test]
fn the_wheel_the_scrollbar_and_the_keys_scroll_within_the_rows() {
    let mut list = opened(&many());
    list.handle(Input::Scroll(1e6), NOW);
    assert!(list.shows("s39") && !list.shows("s0"));
    assert_eq!(list.click_at((200.0, 2.0)), None, "a row behind the header");
    list.key(Home);
    assert_eq!(list.scroll, 0.0);
    list.click_at((LIST.width - 3.0, list.layout().body.bottom() - 6.0));
    assert!(list.shows("s39"));
    list.handle(Input::Pointer(None), NOW);
    list.show(snapshot("s1"));
    assert!(list.shows("s1"));
}

#[test]
fn the_header_dismisses_pauses_resumes_and_quits() {
    let mut list = opened("a!");
    let (all, alerts) = (list.layout().dismiss_all.centre(), list.layout().alerts.centre());
    assert_eq!(list.click_at(all), Some(Reaction::Ask(Action::DismissAll)));
    assert_eq!(list.click_at(alerts), Some(Reaction::Ask(Action::Pause(None))));
    list.show(Snapshot { paused: true, ..snapshot("a") });
    assert_eq!(list.click_at(all), None);
    assert_eq!(list.click_at(alerts), Some(Reaction::Ask(Action::Resume)));
    assert_eq!(list.click_at(list.layout().quit.centre()), Some(Reaction::Ask(Action::Quit)));
}

#[test]
fn lost_links_are_noted_and_a_notice_can_be_clicked_away() {
    let mut list = opened("");
    let link = |host, connected| Link { host: Host::new(host), connected };
    list.show(Snapshot { remotes: vec![link("near", true), link("far", false)], ..snapshot("") });
    list.receive(ToWindow::Notice("No tray".to_owned()), NOW);
    let (_, notice) =
        list.layout().notes.into_iter().find(|(note, _)| matches!(note, Note::Notice(_))).unwrap();
    list.click_at(notice.centre());
    assert!(matches!(&list.layout().notes[..], [(Note::Problem(text), _)] if text.contains("far")));
}

#[test]
fn twelve_sessions_fit_under_every_heading() {
    let list = opened("a? b? c! d! e! f g h i j k. l.");
    assert!(list.shows("a") && list.shows("l") && list.scrollbar(list.layout().body).is_none());
}

#[test]
fn the_filter_finds_a_repository_a_branch_and_an_excerpt() {
    for typed in ["shop", "fix/refunds", "migrate.sh"] {
        let mut list = opened("");
        list.show(samples::busy());
        list.handle(Input::Text(typed.to_owned()), NOW);
        assert_eq!(list.text(), "Blocked: [shop/auth]", "after {typed:?}");
    }
}

#[test]
fn a_screen_reader_follows_the_selection_and_opens_a_row_that_is_out_of_sight() {
    let mut list = opened(&many());
    list.key(ArrowDown);
    let update = tree("List", list.outline(NOW), 1.0);
    let id = |text| update.nodes.iter().find(|(_, node)| node.label() == Some(text)).unwrap().0;
    assert_eq!(update.focus, id("working · s1"));
    let last = target_of(id("working · s39"), list.outline(NOW)).unwrap();
    assert_eq!(list.click(last).map(Reaction::Ask), opens("s39"));
}
