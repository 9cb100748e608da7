use std::path::Path;

use adapters::Reason;
use aggregator::{Key, Session, State};
use notifier::{Alert, Occasion};

use super::samples::{NOW, busy, session, snapshot};
use super::{Card, Inbox, Row, Urgent, find};

fn labels(rows: &[&Row]) -> String {
    rows.iter().map(|row| &*row.label).collect::<Vec<_>>().join(" ")
}

#[test]
fn rows_are_grouped_and_filtered() {
    let inbox = Inbox::new(busy());
    let groups = |filter| -> Vec<_> {
        inbox.groups(filter).iter().map(|(group, rows)| format!("{group}: {}", labels(rows))).collect()
    };
    assert_eq!(groups(""), ["Blocked: shop/auth web/auth loop", "Done: 商店 blog", "Working: box:ml"]);
    assert_eq!(groups("REFUNDS shop"), ["Blocked: shop/auth"]);
    assert_eq!(groups("toggle"), ["Blocked: web/auth"]);
}

#[test]
fn a_blocked_session_is_counted_until_it_is_answered() {
    let inbox = Inbox::new(busy());
    assert_eq!(inbox.summary(), "2 blocked · 1 finished · 1 working · 1 muted");
    assert_eq!(inbox.headline(NOW), "2 blocked 47m (shop/auth) · 1 finished · 1 working · 1 muted");
    assert_eq!(inbox.urgent(), Urgent { state: State::NeedsInput, count: 3 });
}

#[test]
fn a_snoozed_session_says_so_and_does_not_lead() {
    let inbox = Inbox::new(snapshot([
        Session { snoozed_until: Some(NOW), ..session("claude/a", State::NeedsInput, 9, "a", "") },
        session("claude/b", State::Working, 1, "b", ""),
    ]));
    assert_eq!(inbox.headline(NOW), "1 working · 1 snoozed");
    assert_eq!(inbox.urgent(), Urgent { state: State::Working, count: 1 });
}

#[test]
fn rows_name_their_agent_only_where_there_are_several() {
    let alone = Inbox::new(snapshot([session("codex/a", State::Working, 0, "ml", "exec: make")]));
    assert_eq!(alone.rows[0].line(NOW), "working · ml · exec: make");
    assert_eq!(alone.agents().len(), 1);
    let line = Inbox::new(busy()).rows[2].line(NOW);
    assert_eq!(line, "question (seen) · 47m · web/auth · Claude · Follow the OS, or a toggle?");
}

#[test]
fn a_session_is_found_by_whatever_the_user_knows_of_it() {
    let inbox = Inbox::new(busy());
    for (name, here, expected) in [
        ("5f0c", "/", "shop/auth"),
        ("auth", "/", "shop/auth web/auth"),
        ("web/auth", "/", "web/auth"),
        ("fix/refunds", "/", "shop/auth"),
        ("train", "/", "box:ml"),
        ("auth staging", "/", "shop/auth"),
        (".", "/code/blog/src", "blog"),
        (".", "/code/web", "web/auth"),
        (".", "/elsewhere", ""),
        (" ", "/", ""),
    ] {
        assert_eq!(labels(&find(&inbox, name, Path::new(here))), expected, "{name} in {here}");
    }
}

#[test]
fn a_card_says_what_is_wanted_unless_details_are_off() {
    let blocked = Session {
        reason: Some(Reason::Permission),
        ..session("claude/a", State::NeedsInput, 1, "shop", "Bash: ls")
    };
    let alert = |details| Alert::new(Key::new("a"), &blocked, details);
    let finished = Alert::new(Key::new("b"), &session("codex/b", State::YourTurn, 1, "web", "Done."), true);
    let summary = Occasion::Return(vec![alert(true), finished.clone(), finished]);
    for (alert, expected) in [
        (alert(true), ("Claude needs permission", Some("shop"), Some("Bash: ls"))),
        (alert(false), ("A background coding session needs input", None, None)),
        (
            Alert { occasion: Occasion::Reminder, ..alert(true) },
            ("Claude still needs permission", Some("shop"), Some("Bash: ls")),
        ),
        (
            Alert { occasion: summary, ..alert(true) },
            ("While you were away", Some("shop, web, web"), Some("1 blocked · 2 finished")),
        ),
    ] {
        let card = Card::new(&alert);
        assert_eq!((&*card.headline, card.label.as_deref(), card.text()), expected);
    }
}
