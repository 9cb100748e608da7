use adapters::SessionId;
use aggregator::{Host, Key, Link, State};
use winit::keyboard::NamedKey::{ArrowDown, ArrowUp, Backspace, Delete, End, Enter, Escape, Home};

use super::layout::Note;
use super::*;
use crate::surfaces::desktop::draw::Point;
use crate::surfaces::desktop::window::protocol::Appearance;

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// Each word is a session, most urgent first: its provider, a slash, its title, and `!` if it waits.
fn snapshot(sessions: &str) -> Snapshot {
    let session = |word: &str| {
        let (provider, name) = word.trim_end_matches('!').split_once('/').unwrap();
        let state = if word.ends_with('!') { State::YourTurn } else { State::Working };
        let key = state.is_handoff().then(|| Key::new(name));
        let session = Session::new(provider.parse().unwrap(), SessionId::new(name), state, NOW);
        Arc::new(Session { title: Some(name.to_owned()), key, ..session })
    };
    Snapshot { sessions: sessions.split_whitespace().map(session).collect(), ..Snapshot::default() }
}

fn opened(sessions: &str) -> List {
    let mut list = List::default();
    list.show(snapshot(sessions));
    list.handle(Input::Resized(SIZE.0, SIZE.1), NOW);
    list
}

fn many() -> String {
    (0..40).map(|number| format!("claude/s{number} ")).collect()
}

impl List {
    fn show(&mut self, snapshot: Snapshot) {
        self.receive(ToWindow::Sessions { snapshot, theme: Appearance::System }, NOW);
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

    fn area_of(&self, name: &str) -> crate::surfaces::desktop::draw::Rect {
        let is_it = |line: &Line| line.session().is_some_and(|session| session.id.as_str() == name);
        self.placed(self.layout().body).find(|(line, _)| is_it(line)).unwrap().1
    }

    fn shows(&self, name: &str) -> bool {
        let (body, row) = (self.layout().body, self.area_of(name));
        row.y >= body.y && row.bottom() <= body.bottom()
    }

    /// The lines, with the selected one in brackets.
    fn text(&self) -> String {
        let word = |line: &Line| match line {
            Line::Heading(provider) => format!("{provider}:"),
            Line::Newcomers => "new:".to_owned(),
            Line::Row(session) if self.is_selected(session) => format!("[{}]", session.id),
            Line::Row(session) => session.id.to_string(),
            Line::Gone(session) => format!("-{}", session.id),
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
    assert_eq!(opened("codex/a! claude/b codex/c").text(), "claude: b codex: [a] c");
    assert!(opened(&format!("codex/a! {}", many())).shows("a"));
}

#[test]
fn arrows_skip_headings_and_stop_at_the_ends() {
    let mut list = opened("claude/a codex/b codex/c");
    for (key, expected) in [
        (ArrowUp, "claude: [a] codex: b c"),
        (ArrowDown, "claude: a codex: [b] c"),
        (End, "claude: a codex: b [c]"),
        (ArrowDown, "claude: a codex: b [c]"),
        (Home, "claude: [a] codex: b c"),
    ] {
        list.key(key);
        assert_eq!(list.text(), expected, "after {key:?}");
    }
}

#[test]
fn enter_follows_the_session_and_not_its_place() {
    let mut list = opened("claude/a claude/b");
    list.show(snapshot("claude/b! claude/a"));
    assert_eq!(list.key(Enter), opens("claude/a"));
    assert_eq!(list.key(Delete), None);
    list.show(snapshot("claude/b!"));
    assert_eq!(list.key(Enter), None);
    list.key(ArrowDown);
    assert_eq!(list.key(Delete), Some(Reaction::Ask(Action::Dismiss(Key::new("b")))));
}

#[test]
fn typing_filters_and_escape_clears_before_it_closes() {
    for (typed, expected) in [
        ("ÉTÉ", "claude: [été]"),
        ("codex api", "codex: [api-tests]"),
        ("finished", "claude: [api]"),
        ("api\u{1b}", "claude: [api] codex: api-tests"),
        ("nothing", ""),
    ] {
        let mut list = opened("claude/api! claude/été codex/api-tests");
        list.handle(Input::Text(typed.to_owned()), NOW);
        assert_eq!(list.text(), expected, "after {typed:?}");
        assert_eq!(list.key(Escape), None);
        assert_eq!(list.text(), "claude: [api] été codex: api-tests");
        assert_eq!(list.key(Escape), Some(Reaction::Close));
    }
}

#[test]
fn backspace_widens_the_filter() {
    let mut list = opened("claude/日本 claude/日記");
    list.handle(Input::Text("日記".to_owned()), NOW);
    assert_eq!(list.text(), "claude: [日記]");
    list.key(Backspace);
    assert_eq!(list.text(), "claude: [日本] 日記");
}

#[test]
fn rows_do_not_move_under_the_pointer() {
    let mut list = opened("claude/a claude/b codex/c codex/d");
    let place = list.area_of("c");
    list.point(place.centre());
    list.show(snapshot("claude/e! codex/d! claude/a codex/c"));
    assert_eq!(list.text(), "claude: [a] -b codex: c d new: e");
    assert_eq!(list.click_at(place.centre()), opens("codex/c"));
    list.handle(Input::Pointer(None), NOW);
    assert_eq!(list.text(), "claude: e a codex: d [c]");
}

#[test]
fn notes_do_not_move_rows_and_a_gone_row_takes_no_click() {
    let mut list = opened("claude/a claude/b");
    let (a, b) = (list.area_of("a"), list.area_of("b"));
    list.point(a.centre());
    list.show(Snapshot { paused: true, ..snapshot("claude/b") });
    assert_eq!(list.area_of("b"), b);
    assert_eq!(list.click_at(a.centre()), None);
}

#[test]
fn a_press_on_one_handoff_does_not_dismiss_the_next() {
    let mut list = opened("claude/a!");
    let button = layout::dismiss_button(list.area_of("a")).centre();
    assert_eq!(list.click_at(button), Some(Reaction::Ask(Action::Dismiss(Key::new("a")))));
    list.handle(Input::Press, Timestamp::MAX);
    let mut next = snapshot("claude/a!");
    Arc::make_mut(&mut next.sessions[0]).key = Some(Key::new("later"));
    list.show(next);
    assert_eq!(list.handle(Input::Release, NOW), None);
}

#[test]
fn a_double_click_acts_once() {
    let mut list = opened("claude/a");
    let row = list.area_of("a").centre();
    assert_eq!([list.click_at(row), list.click_at(row)], [opens("claude/a"), None]);
    list.handle(Input::Press, NOW + Duration::from_secs(1));
    assert_eq!(list.handle(Input::Release, NOW), opens("claude/a"));
}

#[test]
fn the_wheel_the_scrollbar_and_the_keys_scroll_within_the_rows() {
    let mut list = opened(&many());
    list.handle(Input::Scroll(1e6), NOW);
    assert!(list.shows("s39") && !list.shows("s0"));
    assert_eq!(list.click_at((200.0, 2.0)), None, "a row behind the header");
    list.key(Home);
    assert_eq!(list.scroll, 0.0);
    list.click_at((SIZE.0 - 3.0, list.layout().body.bottom() - 6.0));
    assert!(list.shows("s39"));
    list.handle(Input::Pointer(None), NOW);
    list.show(snapshot("claude/s1"));
    assert!(list.shows("s1"));
}

#[test]
fn the_header_acknowledges_pauses_and_resumes() {
    let mut list = opened("claude/a!");
    let (all, alerts) = (list.layout().acknowledge_all.centre(), list.layout().alerts.centre());
    assert_eq!(list.click_at(all), Some(Reaction::Ask(Action::AcknowledgeAll)));
    assert_eq!(list.click_at(alerts), Some(Reaction::Ask(Action::Pause(None))));
    list.show(Snapshot { paused: true, ..snapshot("claude/a") });
    assert_eq!(list.click_at(all), None);
    assert_eq!(list.click_at(alerts), Some(Reaction::Ask(Action::Resume)));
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
