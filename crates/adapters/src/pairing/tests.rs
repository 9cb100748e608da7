use std::path::{Path, PathBuf};
use std::sync::Arc;

use watcher::Now;

use super::*;
use crate::panes::NoPanes;
use crate::process::Claim;
use crate::process::Processes;

const FOLDER: &str = "/home/dev/shop";

struct Table(Vec<Process>);

impl Processes for Table {
    fn check(&self, claim: &Claim) -> Presence {
        self.process(claim.pid, &[]).map_or(Presence::Absent, |it| Presence::Running(it.pid))
    }

    fn process(&self, pid: Pid, _: &[&str]) -> Option<Process> {
        self.0.iter().find(|it| it.pid == pid).cloned()
    }

    fn named(&self, _: &dyn Fn(&str) -> bool) -> Option<Vec<Pid>> {
        Some(self.0.iter().map(|it| it.pid).collect())
    }

    fn children(&self, _: Pid) -> Option<Vec<Pid>> {
        None
    }

    fn lock_holders(&self, _: &[PathBuf], _: &str) -> Vec<Presence> {
        Vec::new()
    }

    fn writer(&self, _: &Path, _: &str) -> Presence {
        Presence::Unknown
    }
}

fn at(second: u64) -> Timestamp {
    Timestamp::UNIX_EPOCH + Duration::from_secs(second)
}

/// The machine at `second`, with processes given by their pids and the seconds of their starts.
fn world(second: u64, running: &[(u32, u64)]) -> World {
    let process = |&(pid, started): &(u32, u64)| Process {
        cwd: Some(FOLDER.into()),
        age: Duration::from_secs(second - started),
        ..Process::new(Pid(pid), "agent")
    };
    World {
        still_running: Default::default(),
        now: Now { wall: at(second), steady: Steady::START + Duration::from_secs(second) },
        started: Steady::START,
        horizon: Duration::MAX,
        stall: None,
        recalled: BTreeMap::new(),
        processes: Arc::new(Table(running.iter().map(process).collect())),
        panes: Arc::new(NoPanes),
    }
}

fn finished(key: char, opened: u64, used: u64) -> Trace<'static, char> {
    Trace {
        key,
        folder: FOLDER,
        opened: at(opened),
        used: at(used),
        held_until: at(used),
        is_attended: false,
    }
}

fn working(key: char, opened: u64, used: u64) -> Trace<'static, char> {
    Trace { held_until: Timestamp::MAX, is_attended: true, ..finished(key, opened, used) }
}

/// Checks and seeks, and then tells each session's standing in one word.
fn look(pairs: &mut Pairs<char>, traces: &[Trace<char>], world: &World) -> String {
    pairs.check(world);
    pairs.seek(traces, world, || world.processes.running("agent", &[]));
    let word = |trace: &Trace<char>| match &pairs.pairs[&trace.key].standing {
        Standing::Sure(runner) => runner.process.pid.to_string(),
        other => format!("{other:?}").split(' ').take(1).collect(),
    };
    traces.iter().map(word).collect::<Vec<_>>().join(" ")
}

fn new() -> Pairs<char> {
    Pairs::new(Duration::from_secs(4))
}

#[test]
fn a_first_look_pairs_only_what_it_can_be_sure_of() {
    let cases: [(&[_], &[_], _); 8] = [
        (&[(1, 10), (2, 20)], &[finished('a', 11, 50), finished('b', 21, 40)], "1 2"),
        (&[(1, 10), (2, 11)], &[finished('a', 12, 50), finished('b', 13, 40)], "Doubtful Doubtful"),
        (&[(1, 60)], &[finished('a', 11, 50)], "Nobody"),
        (&[(1, 10)], &[Trace { folder: "/home/dev/web", ..finished('a', 11, 50) }], "Nobody"),
        // Resumed, beside a session that keeps its own process.
        (&[(1, 10), (2, 30)], &[finished('a', 11, 20), finished('b', 5, 40)], "1 2"),
        // The second may be the first process's new session, or that of a process that has ended.
        (&[(1, 10)], &[finished('a', 11, 20), finished('b', 60, 70)], "1 Doubtful"),
        (&[(1, 10)], &[finished('a', 11, 20), working('b', 60, 99)], "Left 1"),
        (&[(1, 10)], &[working('a', 11, 20), working('b', 60, 99)], "1 Nobody"),
    ];
    for (running, traces, expected) in cases {
        assert_eq!(look(&mut new(), traces, &world(100, running)), expected, "{running:?} {traces:?}");
    }
}

#[test]
fn a_pair_lasts_as_long_as_that_very_process() {
    let (mut pairs, traces) = (new(), [working('a', 11, 40)]);
    assert_eq!(look(&mut pairs, &traces, &world(40, &[(1, 10), (2, 30)])), "1");
    assert_eq!(look(&mut pairs, &traces, &world(50, &[(1, 45), (2, 30)])), "Died");
    assert_eq!(look(&mut pairs, &[working('a', 11, 60)], &world(60, &[(3, 55)])), "3");
}

#[test]
fn a_doubt_is_never_a_death() {
    let (mut pairs, both) = (new(), world(20, &[(1, 10), (2, 11)]));
    let traces = [working('a', 12, 20), working('b', 13, 20)];
    assert_eq!(look(&mut pairs, &traces, &both), "Doubtful Doubtful");
    assert_eq!(look(&mut pairs, &traces, &world(30, &[(2, 11)])), "Doubtful Doubtful");
    assert_eq!(look(&mut pairs, &traces, &world(40, &[])), "Left Left");
}

#[test]
fn settling_one_doubt_clears_the_other() {
    let (mut pairs, both) = (new(), world(20, &[(1, 10), (2, 11)]));
    let traces = [working('a', 12, 20), working('b', 13, 20)];
    look(&mut pairs, &traces, &both);
    pairs.settle(&'a', both.processes.process(Pid(2), &[]).unwrap(), &both);
    assert_eq!(look(&mut pairs, &traces, &both), "2 1");
}

#[test]
fn a_failed_listing_is_unknown_and_tried_again_and_nothing_else_is_listed_without_news() {
    let (mut pairs, traces, world) = (new(), [finished('a', 11, 20)], world(30, &[(1, 10)]));
    pairs.seek(&traces, &world, || None);
    assert_eq!(pairs.sighting(&'a', false), None);
    assert_eq!(look(&mut pairs, &traces, &world), "1");
    pairs.seek(&traces, &world, || panic!("nothing has changed"));
}
