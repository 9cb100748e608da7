//! The board by itself: reports and responses in, snapshots out. The rules that decide one session's state
//! are tested by the scenarios and tapes in `fixtures`.

use std::sync::Arc;
use std::time::Duration;

use adapters::{Checkout, Evidence, Mark, Phase, Provider, Reading, Report, SessionId, Written};
use jiff::Timestamp;
use watcher::{Now, Steady};

use crate::{Board, Host, Responses, Session, Snapshot, State};

const PROVIDER: Provider = Provider::ALL[0];

fn at(seconds: u64) -> Now {
    let time = Duration::from_secs(seconds);
    Now { wall: Timestamp::constant(1_800_000_000, 0) + time, steady: Steady::START + time }
}

fn finished(id: &str, seconds: u64) -> Evidence {
    let mut evidence = Evidence { id: SessionId::new(id), ..Evidence::default() };
    (evidence.turn.phase, evidence.turn.heard) = (Phase::Completed(Mark::new("1")), Some(at(seconds).wall));
    evidence
}

fn report(evidence: impl Into<Vec<Evidence>>) -> Report {
    Report {
        provider: PROVIDER,
        reading: Reading { evidence: evidence.into(), ..Reading::default() },
        written: Written::default(),
    }
}

/// One that has made its first snapshot, of these sessions.
fn board(backlog: impl Into<Vec<Evidence>>) -> Board {
    let mut board = Board::default();
    board.configure(Default::default(), Default::default(), &[Host::new("box")]);
    board.respond(Responses::default());
    board.report(report(backlog), at(0));
    Provider::ALL[1..].iter().for_each(|&provider| board.excuse(provider));
    board.snapshot(at(0)).unwrap();
    board
}

fn rows(board: &mut Board, seconds: u64, say: impl Fn(&Session) -> String) -> String {
    let sessions = board.snapshot(at(seconds)).unwrap().sessions;
    sessions.iter().map(|session| say(session)).collect::<Vec<_>>().join(" ")
}

fn states(board: &mut Board, seconds: u64) -> String {
    rows(board, seconds, |session| format!("{}:{}", session.id, session.state))
}

#[test]
fn the_first_snapshot_waits_for_every_source() {
    let mut board = Board::default();
    Provider::ALL.iter().for_each(|&provider| board.excuse(provider));
    assert_eq!(board.snapshot(at(0)), None);
    board.respond(Responses::default());
    assert!(board.snapshot(at(0)).is_some());
}

#[test]
fn only_a_handoff_that_was_watched_outlasts_its_ageing() {
    let mut board = board([finished("old", 0)]);
    board.report(report([finished("new", 10), finished("old", 0)]), at(10));
    assert_eq!(states(&mut board, 10), "old:your_turn new:your_turn");
    assert_eq!(states(&mut board, 25 * 60), "new:your_turn old:idle");
}

#[test]
fn an_unseen_handoff_outlives_a_source_that_forgets_it_and_not_a_deleted_file() {
    for (gone_at, expected) in [(60, ""), (31 * 60, "a:your_turn")] {
        let mut board = board([]);
        board.report(report([finished("a", 10)]), at(10));
        board.snapshot(at(10));
        board.report(report([]), at(gone_at));
        board.report(report([]), at(gone_at + 1));
        assert_eq!(states(&mut board, gone_at + 1), expected);
        board.snapshot(at(25 * 3600));
        assert_eq!(states(&mut board, 26 * 3600), "");
    }
}

#[test]
fn a_handoff_was_written_no_sooner_than_both_its_stamp_and_its_file_say() {
    for (stamp, file, expected) in
        [(95, Some(96), Some(96)), (96, Some(95), Some(96)), (95, None, None), (10, Some(10), None)]
    {
        let mut board = board([]);
        // Another session's file does not count, however late it was written.
        let others = [(SessionId::new("b"), at(100).wall)].into();
        let written = Written { own: others, shared: file.map(|file| at(file).wall) };
        board.report(Report { written, ..report([finished("a", stamp)]) }, at(100));
        let session = board.snapshot(at(100)).unwrap().sessions.remove(0);
        assert_eq!(session.written, expected.map(|seconds| at(seconds).steady));
    }
}

#[test]
fn a_label_is_the_repository_or_else_the_folder_behind_any_host() {
    let within = |id, seconds, repo: Option<&str>, worktree: Option<&str>| {
        let mut evidence = finished(id, seconds);
        evidence.details.cwd = Some(r"C:\code\src".to_owned());
        evidence.details.checkout =
            repo.map(|repo| Checkout { repo: repo.to_owned(), worktree: worktree.map(str::to_owned) });
        evidence
    };
    let mut board = board([]);
    let local = [
        within("a", 1, Some("shop"), Some("auth")),
        within("b", 2, Some("web"), None),
        within("c", 3, None, None),
    ];
    board.report(report(local), at(3));
    let theirs = Session::new(PROVIDER, SessionId::new("d"), State::Working, at(4).wall);
    let sessions = vec![Arc::new(Session { project: Some("ml".to_owned()), ..theirs })];
    board.relay(
        &Host::new("box"),
        &crate::Relay::Heard { snapshot: Snapshot { sessions, ..Snapshot::default() }.into(), skew: None },
        at(4),
    );
    assert_eq!(rows(&mut board, 4, |session| session.label.clone().unwrap()), "shop/auth web src box:ml");
}
