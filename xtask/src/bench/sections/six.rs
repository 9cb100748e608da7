//! Every agent at once, each with a history and with two sessions that are open.

use std::fs::File;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use adapters::{Pid, Provider};
use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};

use super::footprint::at_rest;
use crate::agents::Action::{Calls, Completes, Exits, Opens, Prompts, Returns};
use crate::agents::{Agent, Effect, RealStage, Stage, Traits, change_file};
use crate::bench::home::{Home, Live};
use crate::bench::meter::Samples;
use crate::bench::observer::Shown;
use crate::bench::product::Monitor;
use crate::bench::report::Report;
use crate::bench::workload::RESTED;
use crate::bench::{Bench, GROWTH};
use crate::process::wait_until;

const PROJECTS: usize = 40;
const ROUNDS: usize = 5;
/// Longer than the time in which a first prompt could be a headless run's.
const QUIET: Duration = Duration::from_millis(400);
const TEXT: &str = "Fix the login form";

/// A home whose sessions are open, and its monitor.
struct Site {
    monitor: Monitor,
    /// Two for each provider, each by its project. The first has finished, and the second works.
    sessions: Vec<(String, Agent)>,
    stage: RealStage,
    _home: Home,
}

/// A stage on which it is some days ago, and no process is real.
struct Past<'a>(&'a Path, Timestamp);

pub fn six(bench: &Bench, report: &mut Report) -> Result<()> {
    let what = |what: &str| format!("{} agents: {what}", Provider::ALL.len());
    let (long, mut usual) = (Site::open(bench, bench.sessions * GROWTH)?, Site::open(bench, bench.sessions)?);
    let ([ours, grown], _) = at_rest(bench, [&usual.monitor.process, &long.monitor.process], None)?;
    drop(long);
    report.row(what("idle CPU"), ours.cpu).at_most(0.1);
    report.row(what("memory"), ours.memory).at_most(5.0);
    report.row(format!("{GROWTH} times the history: idle CPU"), grown.cpu.over(ours.cpu)).at_most(1.5);
    report.row(format!("{GROWTH} times the history: memory"), grown.memory.over(ours.memory)).at_most(1.5);
    for (index, provider) in Provider::ALL.iter().enumerate() {
        let samples = Samples::collect(ROUNDS, || usual.time_completion(2 * index))?;
        report.row(what(&format!("{} completion to the stream", provider.label())), samples.median()?);
    }
    Ok(())
}

impl Site {
    fn open(bench: &Bench, past_sessions: usize) -> Result<Site> {
        let home = Home::empty()?;
        fastrand::seed(bench.seed);
        write_history(home.path(), past_sessions)?;
        let (mut stage, mut sessions) = (RealStage::new(home.path()), Vec::new());
        for (index, &provider) in Provider::ALL.iter().flat_map(|it| [it, it]).enumerate() {
            let project = format!("project-{index}");
            let mut agent = Agent::new(provider, &project, Traits::default(), stage.now());
            agent.does(&mut stage, Opens, "")?;
            sessions.push((project, agent));
        }
        for (index, (_, agent)) in sessions.iter_mut().enumerate() {
            sleep(QUIET);
            let actions = if index % 2 == 0 { [Prompts, Completes] } else { [Prompts, Calls] };
            actions.into_iter().try_for_each(|action| agent.does(&mut stage, action, TEXT))?;
        }
        let mut monitor = bench.product.monitor(&Live::nobody(&home))?;
        monitor.stream.await_listed(sessions.iter().map(|(project, _)| project))?;
        Ok(Site { monitor, sessions, stage, _home: home })
    }

    fn time_completion(&mut self, index: usize) -> Result<Duration> {
        let ((project, agent), stream) = (&mut self.sessions[index], &mut self.monitor.stream);
        agent.does(&mut self.stage, Prompts, TEXT)?;
        wait_until("the turn is shown", || Ok(stream.shown(project)? == Some(Shown::Working)))?;
        sleep(RESTED);
        let written = Instant::now();
        agent.does(&mut self.stage, Completes, TEXT)?;
        wait_until("the completion is shown", || Ok(stream.shown(project)? != Some(Shown::Working)))?;
        let Some(Shown::FinishedSince(shown)) = stream.shown(project)? else {
            anyhow::bail!("it was not finished")
        };
        shown.checked_duration_since(written).context("it was finished too soon")
    }
}

/// The sessions are shared out among the providers, over the last half year.
fn write_history(home: &Path, sessions: usize) -> Result<()> {
    for (index, &provider) in Provider::ALL.iter().cycle().take(sessions).enumerate() {
        let days = 1 + 180 * (sessions - index) / sessions;
        let mut past = Past(home, Timestamp::now() - SignedDuration::from_hours(24 * i64::try_from(days)?));
        let project = format!("project-{}", fastrand::usize(..PROJECTS));
        let mut agent = Agent::new(provider, &project, Traits::default(), past.now());
        for action in [Prompts, Calls, Returns, Completes, Exits] {
            past.1 += SignedDuration::from_secs(5);
            agent.does(&mut past, action, TEXT)?;
        }
    }
    backdate(home, SystemTime::now() - Duration::from_hours(24))
}

fn backdate(path: &Path, time: SystemTime) -> Result<()> {
    if path.is_dir() {
        path.read_dir()?.try_for_each(|entry| backdate(&entry?.path(), time))?;
    }
    Ok(File::open(path)?.set_modified(time)?)
}

impl Stage for Past<'_> {
    fn home(&self) -> &Path {
        self.0
    }

    fn now(&self) -> Timestamp {
        self.1
    }

    /// Above any pid that Linux gives out.
    fn spawn(&mut self) -> Result<Pid> {
        Ok(Pid(fastrand::u32(1 << 23..1 << 30)))
    }

    fn apply(&mut self, effect: Effect) -> Result<()> {
        change_file(self.0, &effect).map(drop)
    }
}
