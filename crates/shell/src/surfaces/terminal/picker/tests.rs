use aggregator::{Key, State};
use notifier::Response;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::style::Color;

use super::{Picker, Preview, Wish};
use crate::inbox::Inbox;
use crate::inbox::samples::{NOW, busy, session, snapshot};

fn picker() -> Picker {
    Picker::new(Inbox::new(busy()), true)
}

fn drawn(picker: &mut Picker, width: u16, height: u16) -> Buffer {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| picker.draw(frame, NOW)).unwrap().buffer.clone()
}

fn screen(picker: &mut Picker, width: u16, height: u16) -> Vec<String> {
    let cells = drawn(picker, width, height).content;
    let line = |cells: &[ratatui::buffer::Cell]| cells.iter().map(|cell| cell.symbol()).collect::<String>();
    cells.chunks(width.into()).map(|cells| line(cells).trim_end().to_owned()).collect()
}

/// A capital stands for that letter with Control. Returns the last wish.
fn press(picker: &mut Picker, keys: &str) -> Option<Wish> {
    let event = |letter: char| match letter {
        '\n' => KeyCode::Enter.into(),
        'A'..='Z' => KeyEvent::new(KeyCode::Char(letter.to_ascii_lowercase()), KeyModifiers::CONTROL),
        _ => KeyCode::Char(letter).into(),
    };
    keys.chars().fold(None, |_, letter| picker.take(&Event::Key(event(letter))))
}

fn opened(wish: Option<Wish>) -> Option<String> {
    match wish? {
        Wish::Open(session) => session.label.clone(),
        _ => None,
    }
}

#[test]
fn at_60_columns_it_has_the_rows_the_end_of_the_pane_and_the_keys() {
    let mut picker = picker();
    let pane = format!("far above\nabove\n{}\n\n\nDo you want to proceed?\n\n", "─".repeat(200));
    picker.set_preview(picker.chosen().unwrap().thread(), Some(Preview::Pane(pane)));
    let lines = screen(&mut picker, 60, 12);
    assert_eq!(lines[1], ">  5m permission  shop/auth  Bash: ./migrate.sh --env stagi…");
    assert_eq!(lines[3], "  47m question    web/auth   (seen) Follow the OS, or a tog…");
    assert_eq!(lines[7..11], ["above", &"─".repeat(60), "", "Do you want to proceed?"]);
    assert_eq!(lines[11], "enter go  ^S seen  ^R unseen  ^Z snooze  ^X mute  esc quit");
}

#[test]
fn keys_filter_choose_and_respond() {
    assert_eq!(opened(press(&mut picker(), "auth toggle\n")).as_deref(), Some("web/auth"));
    assert_eq!(opened(press(&mut picker(), "nothingUNNP\n")).as_deref(), Some("商店"));
    assert_eq!(press(&mut picker(), "nothing\n"), None);
    assert_eq!(press(&mut picker(), "C"), Some(Wish::Quit));

    let (first, second) = (Key::new("5f0c2a91-77aa"), Key::new("0194d298-1abc"));
    assert_eq!(press(&mut picker(), "R"), Some(Wish::Respond(Response::Undo(vec![first.clone()]))));
    assert_eq!(press(&mut picker(), "Z"), Some(Wish::Respond(Response::Snooze(first, None))));
    assert_eq!(press(&mut picker(), "SS"), Some(Wish::Respond(Response::Acknowledge(vec![second]))));
    assert!(matches!(press(&mut picker(), "loopX"), Some(Wish::Respond(Response::Unmute(_)))));
    assert_eq!(press(&mut picker(), "box:mlS"), None);
}

#[test]
fn the_choice_stays_with_its_session_when_a_more_urgent_one_arrives() {
    let finished = || session("claude/a", State::YourTurn, 1, "finished", "");
    let mut picker = Picker::new(Inbox::new(snapshot([finished()])), true);
    picker.show(Inbox::new(snapshot([finished(), session("claude/b", State::NeedsInput, 0, "new", "")])));
    assert_eq!(opened(press(&mut picker, "\n")).as_deref(), Some("finished"));
}

#[test]
fn a_click_chooses_in_a_scrolled_list_and_a_second_one_opens() {
    let sessions =
        (0..50).map(|it| session(&format!("claude/{it}"), State::YourTurn, 50 - it, &it.to_string(), ""));
    let mut picker = Picker::new(Inbox::new(snapshot(sessions)), true);
    press(&mut picker, &"N".repeat(30));
    drawn(&mut picker, 60, 7);
    let kind = MouseEventKind::Down(MouseButton::Left);
    let click = Event::Mouse(MouseEvent { kind, column: 9, row: 1, modifiers: KeyModifiers::NONE });
    assert_eq!(picker.take(&click), None);
    assert_eq!(opened(picker.take(&click)).as_deref(), Some("26"));
}

#[test]
fn any_text_at_any_size_is_drawn_as_text_and_without_colour_if_asked() {
    let hostile = "商\x1b]52;c;eA==\x07\u{202e}\t👩‍👩‍👧 ".repeat(40);
    let sessions = [0, 1].map(|it| session(&format!("claude/{it}"), State::Failed, 0, &hostile, &hostile));
    let mut picker = Picker::new(Inbox::new(snapshot(sessions)), false);
    picker.set_preview(picker.chosen().unwrap().thread(), Some(Preview::Pane(hostile.clone())));
    picker.say(&hostile);
    for (width, height) in [(0, 0), (1, 1), (1, 30), (7, 3), (60, 24), (300, 90)] {
        for cell in drawn(&mut picker, width, height).content {
            assert!(
                !cell.symbol().contains(|c: char| c.is_control() || c == '\u{202e}')
                    && cell.fg == Color::Reset
            );
        }
    }
}
