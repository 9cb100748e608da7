use adapters::Excerpt;
use aggregator::{Key, Session, State};
use notifier::{Alert, Occasion};
use tokio::time::Instant;

use super::content::Choice;
use super::*;
use crate::inbox::{Card, samples};
use crate::surfaces::desktop::messages::Action;
use crate::surfaces::desktop::system::BannerService::{self, Gnome, Ordinary};

/// A letter is an alert's key and its label. A capital one is blocked, and the others have finished.
fn alert(letter: char, details: bool) -> Alert {
    let state = if letter.is_uppercase() { State::NeedsInput } else { State::YourTurn };
    let name = letter.to_string();
    Alert::new(
        Key::new(&name),
        &samples::session(&format!("claude/{name}"), state, 0, &name, "Go on?"),
        details,
    )
}

fn banners(letters: &str, details: bool, service: BannerService) -> Vec<Content> {
    arrange(letters.chars().map(|letter| Card::new(&alert(letter, details))).collect(), None, service, false)
}

fn keys(banners: &[Content]) -> String {
    let keys = |banner: &Content| banner.keys().iter().map(Key::as_str).collect::<String>();
    banners.iter().map(keys).collect::<Vec<_>>().join(" ")
}

#[test]
fn finished_turns_share_a_banner_and_gnome_gets_three_at_most() {
    for (alerts, service, expected) in [
        ("Abcdef", Gnome, "A bcdef"),
        ("ABCDe", Ordinary, "A B C D e"),
        ("ABCDe", Gnome, "A B CDe"),
        ("ABC", Gnome, "A B C"),
    ] {
        assert_eq!(keys(&banners(alerts, true, service)), expected, "for {alerts} on {service:?}");
    }
}

#[test]
fn a_notice_pushes_no_alert_out_of_gnome() {
    let cards = "ABc".chars().map(|letter| Card::new(&alert(letter, true))).collect();
    assert_eq!(keys(&arrange(cards, Some((Instant::now(), "Hello".into())), Gnome, false)), "A Bc ");
}

#[test]
fn the_headline_has_the_label_unless_details_are_off() {
    for (alerts, details, headline, body) in [
        ("A", true, "A: Claude needs input", "Go on?"),
        ("ab", true, "2 sessions finished: a, b", "a: Go on?\nb: Go on?"),
        (
            "abcdef",
            true,
            "6 sessions finished: a, b, c, d, e, f",
            "a: Go on?\nb: Go on?\nc: Go on?\nd: Go on?\nand 2 more",
        ),
        ("a", false, "A background coding session finished a turn", ""),
        ("ab", false, "2 background coding sessions finished", ""),
    ] {
        let banner = banners(alerts, details, Ordinary).remove(0);
        assert_eq!((&*banner.headline, &*banner.body), (headline, body));
    }
}

#[test]
fn twins_differ_and_stay_as_they_are_when_one_goes() {
    let mut standing = Vec::new();
    for banner in banners("ABC", false, Ordinary) {
        let banner = banner.told_apart_from(&standing);
        assert!(standing.iter().all(|twin: &Content| twin.headline != banner.headline));
        standing.push(banner);
    }
    assert_eq!(banners("C", false, Ordinary).remove(0).told_apart_from(&standing[2..]), standing[2]);
}

#[test]
fn a_closed_banner_comes_again_only_for_a_new_alert_or_a_reminder() {
    let of = |alert: Alert| arrange(vec![Card::new(&alert)], None, Ordinary, false).remove(0);
    let (closed, blocked) = (banners("ab", true, Ordinary).remove(0), alert('A', true));
    assert!(banners("bc", true, Ordinary)[0].has_news_since(&closed));
    assert!(!banners("b", true, Ordinary)[0].has_news_since(&closed));
    assert!(
        !of(Alert { excerpt: Excerpt::of("Late"), ..blocked.clone() }).has_news_since(&of(blocked.clone()))
    );
    assert!(of(Alert { occasion: Occasion::Reminder, ..blocked.clone() }).has_news_since(&of(blocked)));
}

#[test]
fn a_shared_banner_opens_the_list_and_dismisses_all_that_it_names() {
    let banner = banners("ab", true, Ordinary).remove(0);
    assert_eq!(banner.action(Choice::Open), Some(Action::ShowList));
    assert_eq!(banner.action(Choice::Dismiss), Some(Action::Dismiss(vec![Key::new("a"), Key::new("b")])));
}

#[test]
fn hostile_text_stays_one_short_line_and_no_markup() {
    let hostile = format!("</text><b>&\n\u{1b}[2J\u{202e}{}", "x".repeat(1 << 20));
    let said = samples::session("claude/a", State::NeedsInput, 0, &hostile, &hostile);
    for session in [said.clone(), Session { excerpt: None, title: Some(hostile), ..said }] {
        let card = Card::new(&Alert::new(Key::new("a"), &session, true));
        let banner = arrange(vec![card], None, Ordinary, false).remove(0);
        let text = format!("{}{}", banner.headline, banner.body);
        assert!(text.len() < 400 && !text.contains(['\n', '\u{1b}', '\u{202e}']), "{text:?}");
        assert_eq!(toast::markup(&banner).matches("</text>").count(), 2);
    }
}
