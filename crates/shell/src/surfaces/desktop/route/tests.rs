use adapters::Provider;
use aggregator::Session;
use jiff::Timestamp;

use super::*;

/// Each step is an event and the plan after it. An alert is a letter; a capital one needs input.
fn check(surface: Surface, steps: &[(&str, &str)]) {
    let settings = Desktop { surface, sound: true, ..Desktop::default() };
    let (mut router, mut alerts, mut quiet) = (Router::default(), Vec::new(), false);
    for &(event, expected) in steps {
        match event.split_once(' ').unwrap_or((event, "")) {
            ("alerts", letters) => alerts = letters.chars().map(alert).collect(),
            ("no-panel", key) => router.failed(PopUp::Panel, &Key::new(key)),
            ("no-banner", key) => router.failed(PopUp::Banner, &Key::new(key)),
            ("quiet", state) => quiet = state == "on",
            ("retry", _) => router.retry(),
            _ => panic!("unknown event: {event}"),
        }
        let plan = router.plan(&alerts, &settings, quiet);
        let keys = |alerts: &[Alert]| alerts.iter().map(|alert| alert.key.as_str()).collect::<String>();
        let sound = plan.sound.map(|kind| kind.to_string()).unwrap_or_default();
        let parts = [("panel", keys(&plan.panel)), ("banner", keys(&plan.banners)), ("sound", sound)];
        let parts = parts.iter().filter(|(_, what)| !what.is_empty());
        let shown: Vec<_> = parts.map(|(surface, what)| format!("{surface} {what}")).collect();
        assert_eq!(shown.join(", "), expected, "after `{event}`");
    }
}

fn alert(letter: char) -> Alert {
    let state = if letter.is_uppercase() { State::NeedsInput } else { State::YourTurn };
    let name = letter.to_string();
    let session =
        Session::new(Provider::ALL[0], adapters::SessionId::new(&name), state, Timestamp::UNIX_EPOCH);
    Alert::new(Key::new(name), &session, true)
}

#[test]
fn a_handoff_gets_one_pop_up_and_one_sound() {
    check(
        Surface::Auto,
        &[
            ("alerts a", "panel a, sound your_turn"),
            ("alerts a", "panel a"),
            ("alerts aBc", "panel aBc, sound needs_input"),
            ("alerts Bc", "panel Bc"),
            ("alerts", ""),
        ],
    );
}

#[test]
fn a_failed_panel_gives_way_to_a_banner_for_that_alert() {
    check(
        Surface::Auto,
        &[
            ("alerts a", "panel a, sound your_turn"),
            ("no-panel a", "banner a"),
            ("retry", "banner a"),
            ("alerts ab", "panel b, banner a, sound your_turn"),
        ],
    );
}

#[test]
fn a_failed_banner_gives_way_to_the_panel() {
    check(Surface::Banner, &[("alerts a", "banner a, sound your_turn"), ("no-banner a", "panel a")]);
    check(Surface::Both, &[("alerts a", "panel a, banner a, sound your_turn"), ("no-banner a", "panel a")]);
}

#[test]
fn an_alert_that_nothing_could_show_is_retried_a_few_times_in_silence() {
    let fails = [("no-panel a", "banner a"), ("no-banner a", "")];
    let mut steps = vec![("alerts a", "panel a, sound your_turn")];
    for after_retry in ["panel a", "panel a", "panel a", ""] {
        steps.extend(fails);
        steps.push(("retry", after_retry));
    }
    check(Surface::Auto, &steps);
}

#[test]
fn do_not_disturb_holds_everything_and_what_still_stands_alerts_afterwards() {
    check(
        Surface::Both,
        &[
            ("quiet on", ""),
            ("alerts Ab", ""),
            ("alerts b", ""),
            ("quiet off", "panel b, banner b, sound your_turn"),
            ("quiet on", ""),
            ("quiet off", "panel b, banner b"),
        ],
    );
}

#[test]
fn a_snoozed_alert_comes_back_as_new() {
    let shown = ("alerts a", "panel a, sound your_turn");
    check(Surface::Panel, &[shown, ("no-panel a", "banner a"), ("alerts", ""), shown]);
}
