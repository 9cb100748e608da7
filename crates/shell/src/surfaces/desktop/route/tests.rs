use std::time::Duration;

use super::*;
use crate::inbox::samples;

/// Each step is an event and the plan after it. An alert is a letter; a capital one needs input.
fn check(surface: Surface, steps: &[(&str, &str)]) {
    let settings = Desktop { surface, sound: true, ..Desktop::default() };
    let (mut router, mut alerts, mut now) = (Router::default(), Vec::<Alert>::new(), Instant::now());
    let mut conditions = Conditions::default();
    for &(event, expected) in steps {
        let keys = |letters: &str| letters.chars().map(|letter| alert(letter).key).collect::<Vec<_>>();
        match event.split_once(' ').unwrap_or((event, "")) {
            ("alerts", letters) => alerts = letters.chars().map(alert).collect(),
            ("remind", _) => alerts[0].occasion = Occasion::Reminder,
            ("summary", _) => alerts[0].occasion = Occasion::Return(Vec::new()),
            ("no-panel", letters) => router.failed(PopUp::Panel, &keys(letters)),
            ("no-banner", letters) => router.failed(PopUp::Banner, &keys(letters)),
            ("banner", letters) => router.shown(PopUp::Banner, &keys(letters)),
            ("quiet", state) => conditions.surroundings.do_not_disturb = state == "on",
            ("looking", state) => conditions.is_looking = state == "on",
            ("list", state) => {
                (conditions.list_leaves_no_room, conditions.list_is_in_use) = (state != "off", state == "on");
            }
            ("pointer", state) => conditions.pointer_is_on_panel = state == "on",
            ("tray", _) => conditions.surroundings.has_tray = true,
            ("macos-app", _) => conditions.surroundings.banners = BannerService::MacosApp,
            ("wait", seconds) => now += Duration::from_secs(seconds.parse().unwrap()),
            ("retry", _) => router.retry(),
            ("news", _) => router.retry_on_news(),
            ("new-login", _) => router.start_over(),
            _ => panic!("unknown event: {event}"),
        }
        let plan = router.plan(&alerts, &settings, conditions, now);
        let letters = |alerts: &[Alert]| alerts.iter().map(|alert| alert.key.as_str()).collect::<String>();
        let parts = [
            ("panel", letters(&plan.panel)),
            (if plan.banners_sound { "loud banner" } else { "banner" }, letters(&plan.banners)),
            ("terminal", plan.unshown.iter().map(Key::as_str).collect()),
            ("sound", plan.sound.map(|kind| kind.to_string()).unwrap_or_default()),
        ];
        let parts = parts.iter().filter(|(_, what)| !what.is_empty());
        let shown: Vec<_> = parts.map(|(surface, what)| format!("{surface} {what}")).collect();
        assert_eq!(shown.join(", "), expected, "after `{event}`");
    }
}

fn alert(letter: char) -> Alert {
    let state = if letter.is_uppercase() { State::NeedsInput } else { State::YourTurn };
    Alert::new(Key::new(letter.to_string()), &samples::session("claude/id", state, 0, "shop", ""), true)
}

const FINISHED: (&str, &str) = ("alerts a", "panel a, sound your_turn");

#[test]
fn a_handoff_gets_one_pop_up_and_one_sound() {
    let later = [("alerts aBc", "panel aBc, sound needs_input"), ("alerts Bc", "panel Bc"), ("alerts", "")];
    check(Surface::Auto, &[&[FINISHED, ("alerts a", "panel a")], &later[..]].concat());
}

#[test]
fn an_alert_falls_back_to_a_banner_and_then_to_the_terminals() {
    check(
        Surface::Auto,
        &[
            FINISHED,
            ("no-panel a", "banner a"),
            ("retry", "banner a"),
            ("alerts ab", "panel b, banner a, sound your_turn"),
            ("no-banner a", "panel b, terminal a"),
            ("new-login", "panel ab"),
        ],
    );
}

#[test]
fn the_panel_stands_in_for_a_banner_until_that_shows_again() {
    check(
        Surface::Banner,
        &[
            ("alerts a", "banner a, sound your_turn"),
            ("no-banner a", "panel a"),
            ("news", "panel a, banner a"),
            ("banner a", "banner a"),
        ],
    );
    check(Surface::Both, &[("alerts a", "panel a, banner a, sound your_turn"), ("no-banner a", "panel a")]);
}

#[test]
fn an_alert_that_nothing_could_show_is_retried_a_few_times_in_silence() {
    let again = "panel a, banner a, terminal a";
    let mut steps = vec![FINISHED, ("no-panel a", "banner a"), ("no-banner a", "terminal a")];
    for _ in 0..RETRIES {
        steps.extend([
            ("retry", again),
            ("no-panel a", "banner a, terminal a"),
            ("no-banner a", "terminal a"),
        ]);
    }
    steps.extend([("retry", "terminal a"), ("news", again), ("banner a", "panel a, banner a")]);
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
fn only_a_new_alert_waits_while_do_not_disturb_is_read() {
    let looks =
        [("looking on", "panel a"), ("alerts Ba", "panel a"), ("looking off", "panel Ba, sound needs_input")];
    check(Surface::Auto, &[&[FINISHED], &looks[..]].concat());
}

#[test]
fn a_snoozed_alert_and_a_reminder_come_as_new() {
    check(Surface::Panel, &[FINISHED, ("no-panel a", "banner a"), ("alerts", ""), FINISHED]);
    let blocked = "panel A, sound needs_input";
    check(Surface::Auto, &[("alerts A", blocked), ("remind", blocked), ("wait 1", "panel A")]);
}

#[test]
fn each_finished_turn_lingers_for_its_own_time_in_front() {
    check(
        Surface::Both,
        &[
            ("tray", ""),
            ("alerts ab", "panel ab, banner ab, sound your_turn"),
            ("wait 9", "panel ab, banner ab"),
            ("wait 1", "panel b, banner ab"),
            ("alerts Cab", "panel Cb, banner Cab, sound needs_input"),
            ("wait 600", "panel Cb, banner Cab"),
            ("alerts ab", "panel b, banner ab"),
            ("wait 10", "banner ab"),
        ],
    );
}

#[test]
fn a_finished_turn_stays_without_a_tray_under_the_pointer_and_in_a_summary() {
    let stays = ("wait 600", "panel a");
    check(Surface::Auto, &[FINISHED, stays]);
    check(Surface::Auto, &[FINISHED, ("summary", "panel a"), ("tray", "panel a"), stays]);
    let leaves = [("pointer off", "panel a"), ("wait 10", "")];
    check(
        Surface::Auto,
        &[&[("tray", ""), FINISHED, ("pointer on", "panel a"), stays], &leaves[..]].concat(),
    );
}

#[test]
fn a_list_that_leaves_the_panel_no_room_sends_alerts_to_banners() {
    let new = ("alerts Ba", "banner B, sound needs_input");
    check(Surface::Auto, &[FINISHED, ("list on", ""), new, ("list off", "panel a, banner B")]);
    check(Surface::Auto, &[FINISHED, ("list behind", "banner a"), ("no-banner a", "panel a")]);
}

#[test]
fn the_macos_app_leaves_focus_and_sound_to_its_banners() {
    check(Surface::Auto, &[("macos-app", ""), ("alerts a", "loud banner a"), ("no-banner a", "panel a")]);
    check(Surface::Panel, &[("macos-app", ""), FINISHED]);
}
