use adapters::{Excerpt, Pid};
use aggregator::{Session, State};
use jiff::SignedDuration;
use notifier::{Alert, Occasion};

use super::announcer::Announcer;
use super::audience::Viewer;
use super::marks::Marks;
use super::notification::Dialect;
use super::setup::Config;
use crate::inbox::samples::{NOW, busy, session, snapshot};
use crate::inbox::{Card, Inbox};
use crate::storage::settings::TerminalNotify;
use crate::surfaces::screen::Reach;
use crate::terminals::tmux::Server;

fn alert(id: &str) -> Alert {
    let session = session(id, State::YourTurn, 0, "shop", "Done.");
    Alert { excerpt: session.excerpt.clone(), ..Alert::new(session.key.clone().unwrap(), &session, true) }
}

#[test]
fn each_terminal_gets_the_sequence_that_it_knows() {
    for (names, expected) in [
        (&["", "xterm-kitty"][..], Dialect::Osc99),
        (&["kitty(0.26.5)", "xterm-256color"], Dialect::Osc99),
        (&["foot(1.20.2)", "foot"], Dialect::Osc99),
        (&["foot(1.13.1)", "foot"], Dialect::Osc777),
        (&["xterm-256color", "iTerm2"], Dialect::Osc9),
        (&["xterm-ghostty"], Dialect::Osc777),
        (&["xterm-256color", "WezTerm"], Dialect::Osc777),
        (&["tmux-256color", "iTerm2"], Dialect::Bell),
        (&["XTerm(379)", "xterm-256color"], Dialect::Guess),
    ] {
        assert_eq!(Dialect::choose(TerminalNotify::Auto, names.iter().copied()), Some(expected), "{names:?}");
    }
    assert_eq!(Dialect::choose(TerminalNotify::Osc9, ["xterm-kitty"]), Some(Dialect::Osc9));
    assert_eq!(Dialect::choose(TerminalNotify::Off, ["xterm-kitty"]), None);
}

#[test]
fn hostile_text_cannot_leave_its_notification() {
    let hostile = "4;1;<b>\x1b\\\x1b]52;c;eA==\x07\u{9c}\n".repeat(50_000);
    let card = Card::new(&Alert {
        label: Some(hostile.clone()),
        excerpt: Excerpt::of(&hostile),
        ..alert("claude/a")
    });
    for (dialect, sequences) in [(Dialect::Osc9, 1), (Dialect::Osc99, 2), (Dialect::Osc777, 1)] {
        let text = dialect.show(&card);
        assert_eq!(text.matches(char::is_control).collect::<String>(), "\x1b\x1b".repeat(sequences));
        assert!(text.len() < 700 && !text.contains("<b>") && !text.starts_with("\x1b]9;4"), "{text:?}");
    }
    assert!(!Dialect::Osc777.show(&Card { excerpt: None, ..card }).split(';').nth(3).unwrap().contains('4'));
}

/// Plays views to a terminal on the desktop and one behind SSH, and gives what each view wrote to which.
fn written(views: &[(&[Alert], &Reach)]) -> Vec<String> {
    let viewer =
        |tty: &str| Viewer { tty: tty.into(), dialect: Dialect::Osc99, is_on_the_desktop: tty == "local" };
    let mut announcer = Announcer::new(NOW);
    let play = |&(alerts, reach): &(&[Alert], &Reach)| {
        let writes = announcer.reconcile(alerts, reach, NOW, |_| vec![viewer("local"), viewer("ssh")]);
        let told = |(tty, text): &super::announcer::Write| {
            format!("{}{}", if text.contains("p=close") { '-' } else { '+' }, tty.display())
        };
        writes.iter().map(told).collect::<Vec<_>>().join(" ")
    };
    views.iter().map(play).collect()
}

#[test]
fn an_alert_goes_once_to_each_terminal_that_the_desktop_does_not_serve() {
    let (one, server) = (&[alert("claude/a")], &Reach::default());
    let desktop = &Reach { has_desktop: true, unshown: Vec::new() };
    let broken = &Reach { has_desktop: true, unshown: vec![one[0].key.clone()] };
    let reworded = &[Alert { excerpt: Excerpt::of("Later."), ..one[0].clone() }];
    let reminder = &[Alert { occasion: Occasion::Reminder, ..one[0].clone() }];
    let restored = &[Alert { since: NOW - SignedDuration::from_mins(1), ..one[0].clone() }];

    assert_eq!(
        written(&[(one, server), (reworded, server), (&[], server)]),
        ["+local +ssh", "", "-local -ssh"]
    );
    assert_eq!(written(&[(one, desktop), (reminder, desktop)]), ["+ssh", "-ssh +ssh"]);
    assert_eq!(written(&[(one, desktop), (one, broken), (one, broken)]), ["+ssh", "+local", ""]);
    assert_eq!(written(&[(restored, server), (reminder, server)]), ["", "+local +ssh"]);
}

#[test]
fn a_window_is_marked_by_its_most_urgent_pane_and_only_changes_are_sent() {
    let panes = vec![(Pid(2), State::NeedsInput), (Pid(3), State::YourTurn), (Pid(1), State::Working)];
    let (marks, survey) = (
        Marks::new(&Inbox::new(busy()), panes, NOW),
        "1\n1 @0 \n2 @0 \n3 @1 your_turn\n4 @2 failed\n5 @3 \n",
    );
    let commands: Vec<_> = marks.commands(survey).unwrap().iter().map(|words| words.join(" ")).collect();
    assert!(
        commands[0].contains(" 2 blocked 47m (shop/auth) · 1 finished")
            && commands[1].contains(" 2 blocked #[")
    );
    assert_eq!(
        commands[2..],
        ["set-option -q -w -t @0 @yourturn needs_input", "set-option -q -w -t @2 -u @yourturn"]
    );
    assert_eq!(marks.commands("\n1 @0 \n"), None);
}

#[test]
fn the_segment_is_text_and_is_absent_when_nothing_goes_on() {
    let segment = |session: Session| {
        Marks::new(&Inbox::new(snapshot([session])), Vec::new(), NOW).commands("1\n").unwrap()[0].join(" ")
    };
    assert!(
        segment(session("claude/a", State::Failed, 0, "#[bg=red]#(id)", "")).contains("(##[bg=red]##(id))")
    );
    assert_eq!(
        segment(session("claude/a", State::Idle, 0, "shop", "")),
        "set-option -q -g -u @yourturn-status"
    );
}

#[test]
fn set_up_keeps_what_the_user_has_and_is_safe_to_repeat() {
    let changes = |config: &Config| {
        let changes = config.changes(&Server::new("/sock", Pid(9), "tmux"), "/my bin/yourturn").unwrap();
        changes.commands.iter().map(|words| words.join(" ")).collect::<Vec<_>>().join("\n")
    };
    let theirs = Config {
        right: "%H:%M".into(),
        right_length: 40,
        keys: "a  last-window".into(),
        ..Config::default()
    };
    let first = changes(&theirs);
    assert!(
        first.contains("@yourturn-status}}%H:%M\n") && first.contains("'/my bin/yourturn' pick"),
        "{first}"
    );
    assert!(!first.contains("run-shell"), "{first}");

    let again = changes(&Config {
        left: "#{@yourturn-status}".into(),
        window_formats: ["#{@yourturn}".into(), "#{@yourturn}".into()],
        keys: "a  yourturn: goes to the next session".into(),
        ..theirs
    });
    assert!(!again.contains("status") && again.contains("run-shell"), "{again}");
}
