//! Pairs sessions with processes by folder and start time, for agents that write down no pid.
//!
//! Invariant: a doubt names no process, so it leads to no pane and to no death.

mod cold;
mod resumers;
mod rules;
#[cfg(test)]
mod tests;
mod trace;

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use watcher::Steady;

pub(crate) use self::cold::files_in_use;
pub(crate) use self::resumers::workers;
pub(crate) use self::rules::is_same_folder;
use self::rules::{Candidate, Rule};
pub(crate) use self::trace::Trace;
use crate::ids::Pid;
use crate::owner::Sighting;
use crate::process::{Presence, Process};
use crate::source::World;

/// A process that seems to have started this much later than before is another with the same pid.
const START_DRIFT: Duration = Duration::from_secs(5);

pub(crate) struct Pairs<K> {
    /// How long the agent may take from its start to opening a session.
    launch: Duration,
    pairs: BTreeMap<K, Pair>,
}

struct Pair {
    standing: Standing,
    /// The use for which processes were last listed.
    sought: Option<Timestamp>,
    held_until: Timestamp,
}

#[derive(Debug, Clone)]
enum Standing {
    /// No listing has succeeded.
    Unknown,
    /// No process fits. It has ended, or it runs where it cannot be seen, as in a container.
    Nobody,
    Sure(Runner),
    /// Any of these may run it, or one that has ended since.
    Doubtful {
        suspects: Vec<Runner>,
        since: Timestamp,
    },
    Died {
        started: Timestamp,
        at: Timestamp,
    },
    /// Its process has moved on, or all that could have run it have ended.
    Left {
        at: Timestamp,
    },
}

#[derive(Debug, Clone)]
struct Runner {
    process: Process,
    started: Timestamp,
    /// The same moment, on the clock that cannot be set.
    started_steady: Steady,
}

impl<K: Ord + Clone> Pairs<K> {
    pub(crate) fn new(launch: Duration) -> Self {
        Pairs { launch, pairs: BTreeMap::new() }
    }

    /// Takes all the sessions that are followed, and pairs those that are new or were used again. Only
    /// then does it call `list` for the agent's processes, where None means that they cannot be listed.
    pub(crate) fn seek(
        &mut self,
        traces: &[Trace<K>],
        world: &World,
        list: impl FnOnce() -> Option<Vec<Process>>,
    ) {
        // A running process stays taken while its session's file is away.
        self.pairs.retain(|key, pair| pair.runner().is_some() || traces.iter().any(|it| it.key == *key));
        for trace in traces {
            self.pairs.entry(trace.key.clone()).or_insert_with(Pair::new).held_until = trace.held_until;
        }
        let mut open: Vec<_> = traces.iter().filter(|it| self.pairs[&it.key].is_open_to(it.used)).collect();
        let is_news = |trace: &Trace<K>| self.pairs[&trace.key].sought != Some(trace.used);
        // Whatever is learnt of one session can clear up a doubt about another.
        let has_doubt =
            open.iter().any(|it| matches!(self.pairs[&it.key].standing, Standing::Doubtful { .. }));
        if !(open.iter().any(|it| is_news(it)) || has_doubt && traces.iter().any(is_news)) {
            return;
        }
        open.retain(|it| is_news(it) || !matches!(self.pairs[&it.key].standing, Standing::Nobody));
        let Some(listed) = list() else { return };
        for trace in traces {
            self.pairs.entry(trace.key.clone()).and_modify(|pair| pair.sought = Some(trace.used));
        }
        let runners: Vec<_> = listed.into_iter().map(|process| Runner::new(process, world)).collect();
        // A suspect's end does not show that another is the one, unless the session has gone on since.
        let is_listed = |suspect: &Runner| runners.iter().any(|it| it.process.pid == suspect.process.pid);
        open.retain(|trace| match &self.pairs[&trace.key].standing {
            Standing::Doubtful { suspects, .. } => trace.is_attended || suspects.iter().all(is_listed),
            _ => true,
        });
        while let Some(paired) = self.pair_one(&mut open, &runners, world) {
            open.remove(paired);
        }
    }

    /// Pairs the first of `open` that has one suspect, and returns its place. If none has, notes the doubts.
    fn pair_one(&mut self, open: &mut [&Trace<K>], runners: &[Runner], world: &World) -> Option<usize> {
        let taken = |runner: &Runner| {
            self.pairs.values().find(|pair| pair.is_run_by(runner.process.pid)).map(|pair| pair.held_until)
        };
        let candidates: Vec<Candidate> = runners.iter().map(|runner| (runner, taken(runner))).collect();
        let mut doubts: BTreeMap<K, Vec<&Runner>> = BTreeMap::new();
        for rule in [Rule::Launched, Rule::Resumed, Rule::Switched] {
            // A process launches the first session that fits it, and stays on the last that it takes up.
            open.sort_by(
                |a, b| if rule == Rule::Launched { a.opened.cmp(&b.opened) } else { b.used.cmp(&a.used) },
            );
            for (place, trace) in open.iter().enumerate() {
                if doubts.contains_key(&trace.key) {
                    continue;
                }
                let suspects = rule.suspects(trace, &candidates, self.launch);
                let is_enough = |only: &Runner| match rule {
                    Rule::Launched => true,
                    Rule::Resumed => doubts.values().flatten().all(|it| it.process.pid != only.process.pid),
                    Rule::Switched => trace.is_attended,
                };
                match suspects[..] {
                    [] => {}
                    [only] if is_enough(only) => {
                        self.pair(&trace.key, only.clone(), world);
                        return Some(place);
                    }
                    _ => drop(doubts.insert(trace.key.clone(), suspects)),
                }
            }
        }
        for trace in open {
            let pair = self.pairs.get_mut(&trace.key)?;
            pair.doubt(doubts.remove(&trace.key).unwrap_or_default(), trace.used, world);
        }
        None
    }

    /// Pairs a session with the process that something other than its times has shown to run it.
    pub(crate) fn settle(&mut self, key: &K, process: Process, world: &World) {
        if self.pid(key) == Some(process.pid) {
            return;
        }
        self.pair(key, Runner::new(process, world), world);
        let doubtful = self.pairs.values_mut().filter(|it| matches!(it.standing, Standing::Doubtful { .. }));
        doubtful.for_each(|pair| pair.sought = None);
    }

    fn pair(&mut self, key: &K, runner: Runner, world: &World) {
        for former in self.pairs.values_mut().filter(|pair| pair.is_run_by(runner.process.pid)) {
            // One that is in mid-turn was not left. It was paired wrongly.
            *former = match former.held_until == Timestamp::MAX {
                true => Pair::new(),
                false => Pair { standing: Standing::Left { at: world.now.wall }, ..*former },
            };
        }
        self.pairs.entry(key.clone()).or_insert_with(Pair::new).standing = Standing::Sure(runner);
    }

    /// Checks that the processes still run.
    pub(crate) fn check(&mut self, world: &World) {
        let at = world.now.wall;
        for Pair { standing, .. } in self.pairs.values_mut() {
            match standing {
                Standing::Sure(runner) if runner.has_ended(world) => {
                    *standing = Standing::Died { started: runner.started, at }
                }
                Standing::Doubtful { suspects, .. } if suspects.iter().all(|it| it.has_ended(world)) => {
                    *standing = Standing::Left { at }
                }
                _ => {}
            }
        }
    }

    /// Whether the session's last use is still without a process.
    pub(crate) fn is_open(&self, trace: &Trace<K>) -> bool {
        self.pairs.get(&trace.key).is_none_or(|pair| pair.is_open_to(trace.used))
    }

    /// The process that surely runs the session, as it was listed.
    pub(crate) fn process(&self, key: &K) -> Option<&Process> {
        Some(&self.pairs.get(key)?.runner()?.process)
    }

    pub(crate) fn pid(&self, key: &K) -> Option<Pid> {
        self.process(key).map(|process| process.pid)
    }

    /// What to tell the session's [owner](crate::Owner::after). With `is_mid_turn`, finding no process at
    /// all leaves it unknown; otherwise that means that the session has ended.
    pub(crate) fn sighting(&self, key: &K, is_mid_turn: bool) -> Option<Sighting> {
        let marker = |process, since| Some(Sighting::Marker { process, since });
        match self.pairs.get(key)?.standing {
            Standing::Unknown => None,
            Standing::Nobody => Some(Sighting::NoMarker { is_expected: !is_mid_turn }),
            Standing::Sure(ref runner) => marker(Presence::Running(runner.process.pid), runner.started),
            Standing::Doubtful { since, .. } => marker(Presence::Unknown, since),
            Standing::Died { started, .. } => marker(Presence::Absent, started),
            Standing::Left { .. } => Some(Sighting::NoMarker { is_expected: true }),
        }
    }
}

impl Pair {
    fn new() -> Pair {
        Pair { standing: Standing::Unknown, sought: None, held_until: Timestamp::MIN }
    }

    fn runner(&self) -> Option<&Runner> {
        if let Standing::Sure(runner) = &self.standing { Some(runner) } else { None }
    }

    fn is_run_by(&self, pid: Pid) -> bool {
        self.runner().is_some_and(|runner| runner.process.pid == pid)
    }

    /// Whether a use at that time calls for a process to be found.
    fn is_open_to(&self, used: Timestamp) -> bool {
        match self.standing {
            Standing::Sure(_) => false,
            Standing::Died { at, .. } | Standing::Left { at } => used > at,
            Standing::Unknown | Standing::Nobody | Standing::Doubtful { .. } => true,
        }
    }

    fn doubt(&mut self, suspects: Vec<&Runner>, used: Timestamp, world: &World) {
        let earliest = suspects.iter().map(|suspect| suspect.started).min();
        self.standing = match (earliest, &self.standing) {
            (Some(since), _) => Standing::Doubtful {
                suspects: suspects.into_iter().cloned().collect(),
                since: since.min(used),
            },
            (None, Standing::Doubtful { .. }) => Standing::Left { at: world.now.wall },
            (None, _) => Standing::Nobody,
        };
    }
}

impl Runner {
    fn new(process: Process, world: &World) -> Runner {
        let started = world.now.wall.checked_sub(process.age).unwrap_or_default();
        Runner { process, started, started_steady: world.now.place(started) }
    }

    fn has_ended(&self, world: &World) -> bool {
        let pid = self.process.pid;
        if world.still_running.contains(&pid) {
            return false;
        }
        match world.processes.process(pid, &[]) {
            Some(present) => Runner::new(present, world).started_steady > self.started_steady + START_DRIFT,
            None => world.has_ended(pid),
        }
    }
}
