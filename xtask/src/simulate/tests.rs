use super::scenario::{Scenario, Step};
use super::*;

fn fixtures() -> Vec<PathBuf> {
    find(Path::new(FIXTURES)).unwrap()
}

fn faults(scenario: &str) -> Vec<String> {
    play::play(&scenario.parse().unwrap(), None).unwrap().faults
}

#[test]
fn every_fixture_goes_as_expected() {
    for file in fixtures() {
        let faults = play_file(&file).unwrap().faults;
        assert!(faults.is_empty(), "{}\n{}", name_of(&file), faults.join("\n"));
    }
}

#[test]
fn a_wrong_expectation_fails() {
    let turn = "session a claude\n0s a prompts\n2s a completes\n";
    assert_eq!(faults(&format!("{turn}2.5s alerts a your_turn")), [""; 0]);
    for (expectation, line) in [
        ("2.5s alerts a your_turn\n3s shows a working", "+3s       shows a your_turn"),
        ("4s alerts a your_turn", "-4s       alerts a your_turn"),
        ("3s shows a your_turn", "+2.5s     alerts a your_turn"),
        ("3s shows a exerpt=null", "+3s       shows a exerpt=missing"),
        ("3s nobody crashes\n4s shows a your_turn", "nothing called `nobody` crashed or hung"),
        ("3s nobody files-hang\n4s shows a your_turn", "nothing called `nobody` crashed or hung"),
    ] {
        let faults = faults(&format!("{turn}{expectation}"));
        assert!(faults.iter().any(|fault| fault == line), "{faults:#?}");
    }
}

#[test]
fn a_tape_with_a_wrong_truth_fails() {
    let tape = fs::read_to_string(&find(Path::new("claude-permission-twice")).unwrap()[0]).unwrap();
    let faults = tape::play(&tape.replace(r#""state":"needs_input""#, r#""state":"failed""#))
        .unwrap()
        .faults
        .join("\n");
    for fault in ["was not shown", "raised no alert", "false needs_input alert"] {
        assert!(faults.contains(fault), "{faults}");
    }
}

#[test]
fn a_tape_that_checks_nothing_fails() {
    let play = |line: &str| tape::play(&format!("{{\"started_at\":\"2027-01-05T12:00:00Z\"}}\r\n\r\n{line}"));
    assert!(play(r#"{"t":1,"op":"restart"}"#).is_err());
    let of_nobody = r#"{"t":1,"op":"expect","session":"a","fields":{"pid":null}}"#;
    assert_eq!(play(of_nobody).unwrap().faults, ["pid was missing at 1.0s"]);
    assert!(play(&format!("{of_nobody}\n{}", of_nobody.replace("expect", "expcet"))).is_err());
}

/// Actors crash before a handler, and in the middle of one after their state has changed. Short scenarios
/// crash at every such point, and longer ones at a seeded sample.
#[test]
fn a_crash_of_any_actor_at_any_point_changes_nothing() {
    const POINTS_PER_SCENARIO: usize = 6_000;
    let (mut random, mut failures) = (fastrand::Rng::with_seed(1), Vec::new());
    for file in fixtures().iter().filter(|file| !is_tape(file)) {
        let scenario: Scenario = fs::read_to_string(file).unwrap().parse().unwrap();
        // A crash would lengthen the backoff that such a scenario times, or add a wait for the state file.
        let is_timed = |step: &Step| match step {
            Step::Hang(owner, _) => owner == "state",
            step => matches!(step, Step::Crash { .. }),
        };
        if scenario.steps.iter().any(|(_, step)| is_timed(step)) {
            continue;
        }
        let points = play::play(&scenario, None).unwrap().crash_points;
        for point in random.choose_multiple(1..=points, (POINTS_PER_SCENARIO / points).max(1)) {
            let faults = play::play(&scenario, Some(point)).unwrap().faults;
            if !faults.is_empty() {
                failures.push(format!("{} crashing at point {point}\n{}", name_of(file), faults.join("\n")));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
