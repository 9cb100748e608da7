//! Runs the user's `on_alert` and `on_retract` commands.
//!
//! `schedule` decides what runs when, and `run` runs one command. This is the loop between them.

mod run;
mod schedule;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use aggregator::Key;
use jiff::Timestamp;
use notifier::{Alert, Retraction, Why};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use self::run::{Failure, Leftovers};
use self::schedule::{Hook, Job, Pending, Schedule};
use crate::pipeline::{Event, Monitor};
use crate::storage::files;
use crate::storage::settings::Commands;
use crate::surfaces::screen::{Finding, Verdict};

/// How long quitting waits for the commands that are running.
const LAST_CHANCE: Duration = Duration::from_secs(1);
/// How long a command waits for the disk. A record that is late matters only after a crash.
const STORE_WITHIN: Duration = Duration::from_millis(500);
const PROBLEM: &str = "commands";

/// When `stop` fires, whatever the commands have started is ended.
pub async fn run(monitor: Monitor, stop: impl Future<Output = ()>) {
    let (mut events, mut views, mut stop) = (monitor.events(), monitor.view(), pin!(stop));
    let mut surface = Surface::new(monitor);
    loop {
        let rest = surface.advance().await;
        tokio::select! {
            event = events.next() => surface.hear(event),
            Ok(()) = views.changed() => {}
            Some(Ok(ended)) = surface.running.join_next() => surface.finish(ended),
            Some(_) = surface.leftovers.join_next() => {}
            Some(_) = surface.writing.join_next() => {}
            () = sleep(rest.unwrap_or_default()), if rest.is_some() => {}
            () = &mut stop => return surface.wind_down().await,
        }
    }
}

/// Runs each command that is set, once, for a sample alert.
pub async fn test(commands: &Commands, mut alert: Alert) -> Vec<Finding> {
    alert.excerpt.take_if(|_| !commands.excerpts);
    let retraction = Event::Retract(Retraction { key: alert.key.clone(), why: Why::Ended });
    let mut findings = Vec::new();
    for (hook, event) in [(Hook::OnAlert, Event::Alert(alert)), (Hook::OnRetract, retraction)] {
        let Some(command) = hook.command(commands) else { continue };
        let (outcome, leftovers) = run::run(command, &event, commands.timeout).await;
        if let Some(leftovers) = leftovers {
            leftovers.end_at_the_limit().await;
        }
        findings.push(match outcome {
            Ok(()) => Finding::new(hook, Verdict::Works, "ran"),
            Err(failure) => Finding::new(hook, Verdict::Fault, failure),
        });
    }
    findings
}

struct Surface {
    monitor: Monitor,
    schedule: Schedule,
    /// Keeps what is pending across a restart.
    file: PathBuf,
    stored: Vec<Pending>,
    running: JoinSet<Ended>,
    leftovers: JoinSet<()>,
    /// One at most, so that none piles up behind a disk that hangs.
    writing: JoinSet<()>,
    /// The commands as they were set when one could not do its work.
    broken: Option<Commands>,
}

struct Ended {
    key: Key,
    hook: Hook,
    outcome: Result<(), Failure>,
    leftovers: Option<Leftovers>,
}

impl Surface {
    fn new(monitor: Monitor) -> Surface {
        let file = monitor.folders().state().join("commands.json");
        let stored: Vec<Pending> = files::read_json(&file).unwrap_or_default();
        let schedule = Schedule::resuming(stored.clone(), Timestamp::now());
        Surface {
            monitor,
            schedule,
            file,
            stored,
            running: JoinSet::new(),
            leftovers: JoinSet::new(),
            writing: JoinSet::new(),
            broken: None,
        }
    }

    fn hear(&mut self, event: Option<Event>) {
        match event {
            Some(Event::Alert(alert)) => {
                self.schedule.alerted(&alert, &self.monitor.snapshot(), Timestamp::now())
            }
            Some(Event::Retract(retraction)) => self.schedule.retracted(&retraction),
            Some(Event::Snapshot(_)) => {}
            None => {
                tracing::warn!("the commands fell behind, and missed some events");
                self.schedule.stop_expecting_retractions();
            }
        }
    }

    /// Starts what is due, and returns how long it is until more can be.
    async fn advance(&mut self) -> Option<Duration> {
        let (view, now) = (self.monitor.view().borrow().clone(), Timestamp::now());
        let settings = &view.settings;
        if self.broken.take_if(|broken| *broken != settings.commands).is_some() {
            self.monitor.set_problem(PROBLEM, None);
        }
        let jobs = self.schedule.advance(&view.snapshot, settings, now);
        // First, so that no `on_alert` runs which a crash could leave without its `on_retract`.
        self.store(self.schedule.pending(settings)).await;
        for Job { key, hook, command, event } in jobs {
            let limit = settings.commands.timeout;
            self.running.spawn(async move {
                let (outcome, leftovers) = run::run(&command, &event, limit).await;
                Ended { key, hook, outcome, leftovers }
            });
        }
        self.schedule.rest(settings, now)
    }

    fn finish(&mut self, Ended { key, hook, outcome, leftovers }: Ended) {
        self.schedule.finished(&key);
        leftovers.map(|leftovers| self.leftovers.spawn(leftovers.end_at_the_limit()));
        if let Err(failure) = &outcome {
            tracing::warn!("{hook}: {failure}");
        }
        if hook == Hook::OnAlert {
            let problem = outcome
                .err()
                .filter(Failure::means_no_alert)
                .map(|failure| format!("Your {hook} does not work: {failure}."));
            self.broken = problem.is_some().then(|| self.monitor.view().borrow().settings.commands.clone());
            self.monitor.set_problem(PROBLEM, problem);
        }
    }

    async fn wind_down(mut self) {
        let last_ones = async {
            while let Some(Ok(ended)) = self.running.join_next().await {
                self.finish(ended);
            }
            self.writing.join_next().await;
        };
        timeout(LAST_CHANCE, last_ones).await.ok();
        tokio::join!(self.running.shutdown(), self.leftovers.shutdown());
        // The file may have been lost since it was written.
        self.stored = files::read_json(&self.file).unwrap_or_default();
        let settings = self.monitor.view().borrow().settings.clone();
        self.store(self.schedule.pending(&settings)).await;
    }

    async fn store(&mut self, pending: Vec<Pending>) {
        if pending != self.stored && self.writing.is_empty() {
            self.stored = pending.clone();
            let file = self.file.clone();
            let write = move || {
                let written = serde_json::to_vec(&pending).map(|json| files::write_atomically(&file, &json));
                if let Ok(Err(error)) = written {
                    tracing::warn!("{error:#}");
                }
            };
            self.writing.spawn_blocking(write);
            timeout(STORE_WITHIN, self.writing.join_next()).await.ok();
        }
    }
}
