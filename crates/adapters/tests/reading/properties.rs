//! How a transcript is read makes no difference to what it says. Each failure names its seed.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::Value;
use yourturn_adapters::{Evidence, Owner, Reading, Role, Status};

use crate::dialect::{ALL, Dialect, line};
use crate::home::{Home, only};

const TAPES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/tapes");

/// What the path of each provider's transcripts holds.
const TRANSCRIPTS: &[&str] = &["/projects/", "/rollout-", "/session-state/", "/chats/", ".pi/"];

struct Sample {
    name: String,
    dialect: &'static Dialect,
    file: String,
    bytes: Vec<u8>,
}

#[test]
fn any_chunking_gives_the_same_state() {
    for (seed, Sample { name, dialect, file, bytes }) in (0..).zip(samples()) {
        let mut random = Rng::with_seed(seed);
        let mut read_in = |pieces: usize| {
            let mut cuts: Vec<usize> = (1..pieces).map(|_| random.usize(..=bytes.len())).collect();
            cuts.extend([0, bytes.len()]);
            cuts.sort_unstable();
            let mut home = Home::new(dialect);
            state(cuts.windows(2).fold(home.read(&[]), |_, cut| home.append(&file, &bytes[cut[0]..cut[1]])))
        };
        let whole = read_in(1);
        for pieces in [2, 10, 100] {
            assert_eq!(read_in(pieces), whole, "{name} in {pieces} pieces");
        }
    }
}

#[test]
fn reading_from_the_end_equals_reading_from_the_start() {
    for (seed, Sample { name, dialect, file, bytes }) in (0..).zip(samples()) {
        let (mut home, mut random) = (Home::new(dialect), Rng::with_seed(seed));
        for (number, record) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
            // Padding makes the file long, and moves the place where the reading of its end begins.
            let longest = if random.u8(..8) == 0 { 60_000 } else { 4_000 };
            let padding = "x".repeat(random.usize(..longest));
            let report = home.append(&file, &[record, &line(dialect.bookkeeping, "", padding)].concat());
            assert_eq!(state(home.read_afresh(&file)), state(report), "{name} after line {number}");
        }
    }
}

/// Usage figures are left out: they come from the latest turns that are read, and decide nothing. So is
/// the owner, since finding no process means something else in mid-turn.
fn state(report: Reading) -> Evidence {
    let mut evidence = Evidence { file: None, owner: Owner::Unknown, ..only(report) };
    let details = &mut evidence.details;
    (details.root, details.context, details.rate_limits) = Default::default();
    // Only the end of a subagent's file is read, since nothing shows how long its turn took.
    evidence.turn.began.take_if(|_| evidence.role != Role::Conversation);
    count_from_the_last_event(&mut evidence);
    evidence
}

/// What is seen to arrive is moved to the present, so only the distances between its stamps stay the same.
fn count_from_the_last_event(Evidence { turn, status, approval, .. }: &mut Evidence) {
    let last = turn.heard.unwrap_or_default().duration_since(Timestamp::UNIX_EPOCH);
    for call in &mut turn.calls {
        call.since -= last;
        call.limit.iter_mut().for_each(|(start, _)| *start -= last);
    }
    let others = [&mut turn.began, &mut turn.heard, &mut turn.stuck_since].into_iter().flatten();
    let said = status.iter_mut().map(|status| match status {
        Status::Busy { since } | Status::AtPrompt { since } => since,
        Status::Waiting(ask) | Status::InDialog(ask) => &mut ask.since,
    });
    others
        .chain(said)
        .chain(turn.asks.iter_mut().chain(approval).map(|ask| &mut ask.since))
        .for_each(|stamp| *stamp -= last);
}

fn samples() -> Vec<Sample> {
    let made_up = ALL.into_iter().flat_map(|dialect| (0..5).map(|seed| made_up(dialect, seed)));
    made_up.chain(recorded()).collect()
}

fn made_up(dialect: &'static Dialect, seed: u64) -> Sample {
    let (mut random, mut bytes) = (Rng::with_seed(seed), dialect.opening());
    let Dialect { prompt, call, output, question, completion, failure, interruption, mistyped, .. } =
        *dialect;
    for turn in 0..6 {
        let steps = [call, output, question, output, mistyped, "{\"torn\":[", "\r", "\0\0"];
        let mut records: Vec<_> = (0..random.usize(..8)).map(|_| random.choice(steps).unwrap()).collect();
        records.extend([random.choice([completion, completion, failure, interruption]).unwrap(), prompt]);
        for record in records {
            let length = if random.u8(..60) == 0 { 12_000 } else { random.usize(..300) };
            let mark = format!("{turn}-{}", random.u8(..2));
            bytes.extend(line(record, &mark, r#"é\"\ud83d😀 "#.repeat(length)));
        }
    }
    let name = format!("{} with seed {seed}", dialect.provider());
    Sample { name, dialect, file: dialect.transcript.into(), bytes }
}

/// Each transcript on the tapes, as it was at the end.
fn recorded() -> Vec<Sample> {
    let mut transcripts: BTreeMap<(String, String), String> = BTreeMap::new();
    for tape in fs::read_dir(TAPES).unwrap().map(Result::unwrap) {
        for entry in fs::read_to_string(tape.path()).unwrap().lines() {
            let entry: Value = serde_json::from_str(entry).unwrap();
            let (Some(path), Some(data)) = (entry["path"].as_str(), entry["data"].as_str()) else { continue };
            if path.ends_with(".jsonl") && TRANSCRIPTS.iter().any(|part| path.contains(part)) {
                let text =
                    transcripts.entry((tape.file_name().display().to_string(), path.into())).or_default();
                text.truncate(if entry["op"] == "write" { 0 } else { text.len() });
                text.push_str(data);
            }
        }
    }
    assert!(transcripts.len() > 10, "the tapes hold no transcripts");
    let sample = |((name, path), text): ((String, String), String)| {
        let within =
            |dialect: &Dialect| path.strip_prefix(dialect.provider().root().in_home)?.strip_prefix('/');
        let (dialect, file) = ALL.into_iter().find_map(|it| Some((it, within(it)?))).unwrap();
        Sample { name, dialect, file: file.into(), bytes: text.into() }
    };
    transcripts.into_iter().map(sample).collect()
}
