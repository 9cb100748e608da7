//! Which processes could be running a session, going by folders and times alone.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use super::{Runner, Trace};

/// How much later than it did a process can seem to have started. Only Linux tells parts of a second.
const START_PRECISION: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 100 } else { 1100 });
/// How many times longer than usual a launch takes on an overloaded machine.
const SLOWEST_LAUNCH: u32 = 4;

/// In order of strength.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    /// A free process started just before the session was opened.
    Launched,
    /// A free process started after the session was opened, and before it was last used.
    Resumed,
    /// Any process that could have left another session for this one.
    Switched,
}

/// A process, with the last time at which it was surely on another session. None if it is free.
pub(super) type Candidate<'a> = (&'a Runner, Option<Timestamp>);

impl Rule {
    pub(super) fn suspects<'a, K>(
        self,
        trace: &Trace<K>,
        candidates: &[Candidate<'a>],
        launch: Duration,
    ) -> Vec<&'a Runner> {
        let fitting = |fits: &dyn Fn(&Runner, Option<Timestamp>) -> bool| -> Vec<&Runner> {
            let here = candidates.iter().filter(|(runner, _)| runner.is_in(trace.folder));
            here.filter(|(runner, taken)| fits(runner, *taken)).map(|(runner, _)| *runner).collect()
        };
        let launched_within = |time: Duration| {
            fitting(&|runner, taken| {
                taken.is_none()
                    && runner.ran_at(trace.opened)
                    && elapsed(runner.started, trace.opened) <= time
            })
        };
        match self {
            Rule::Launched => match launched_within(launch) {
                none if none.is_empty() => launched_within(launch * SLOWEST_LAUNCH),
                some => some,
            },
            Rule::Resumed => fitting(&|runner, taken| {
                taken.is_none() && !runner.ran_at(trace.opened) && runner.ran_at(trace.used)
            }),
            Rule::Switched => fitting(&|runner, taken| runner.ran_at(trace.used) && taken < Some(trace.used)),
        }
    }
}

impl Runner {
    fn ran_at(&self, time: Timestamp) -> bool {
        elapsed(time, self.started) <= START_PRECISION
    }

    fn is_in(&self, folder: &str) -> bool {
        self.process.cwd.as_deref().is_some_and(|cwd| is_same_folder(cwd, Path::new(folder)))
    }
}

/// On Windows, some agents store their folder in lower case.
pub(crate) fn is_same_folder(one: &Path, other: &Path) -> bool {
    let folded = |path: &Path| path.to_string_lossy().to_lowercase();
    one == other || cfg!(windows) && Path::new(&folded(one)) == Path::new(&folded(other))
}
