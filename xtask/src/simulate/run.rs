//! The real pipeline on the simulated machine, and a record of all that it shows.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use anyhow::{Context, Result};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio::time::Instant;
use yourturn::pipeline::{Event, Mode, Monitor};
use yourturn::storage::folders::Folders;
use yourturn::storage::settings::Settings;

use super::machine::Machine;
use crate::agents::{self, Stage};

/// Each event of the stream, with its time since the start.
pub type Timeline = Vec<(Duration, Event)>;

pub struct Run {
    pub machine: Machine,
    began: Instant,
    monitor: Option<(Monitor, JoinHandle<()>)>,
    timeline: Arc<Mutex<Timeline>>,
}

/// Runs `play` in a home in which each provider is installed, on a clock that jumps ahead whenever everything waits.
pub fn simulate<T>(wall: Timestamp, play: impl AsyncFnOnce(&mut Run) -> Result<T>) -> Result<T> {
    let home = tempfile::tempdir()?;
    agents::install(Provider::ALL, home.path())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build()?;
    runtime.block_on(async {
        let machine = Machine::new(home.path(), wall);
        play(&mut Run { machine, began: Instant::now(), monitor: None, timeline: Arc::default() }).await
    })
}

impl Run {
    pub async fn start_monitor(&mut self) -> Result<()> {
        self.stop_monitor().await;
        let folders = Folders::under(self.machine.home());
        let settings = Settings::load(&folders);
        let monitor =
            Monitor::start(Mode::Resident, folders, settings, Arc::new(self.machine.clone())).await?;
        let (mut events, timeline, began) = (monitor.events(), self.timeline.clone(), self.began);
        let recorder = tokio::spawn(async move {
            while let Some(event) = events.next().await {
                timeline.lock().push((began.elapsed(), event));
            }
        });
        self.monitor = Some((monitor, recorder));
        Ok(())
    }

    /// As abrupt as `kill -9`.
    async fn stop_monitor(&mut self) {
        if let Some((monitor, recorder)) = self.monitor.take() {
            recorder.abort();
            monitor.stop().await;
        }
    }

    pub fn uninstall(&self, provider: Provider) -> Result<()> {
        Ok(fs::remove_dir_all(provider.root().usual(self.machine.home()))?)
    }

    pub fn monitor(&self) -> Result<&Monitor> {
        self.monitor.as_ref().map(|(monitor, _)| monitor).context("the monitor is not running")
    }

    /// Nothing else runs if that time has come, so what is done at one time is seen together.
    pub async fn until(&self, time: Duration) {
        if self.began.elapsed() < time {
            tokio::time::sleep_until(self.began + time).await;
        }
    }

    /// What has been shown since this was last called.
    pub fn take_timeline(&self) -> Timeline {
        std::mem::take(&mut self.timeline.lock())
    }
}

/// "3.5s", "4h 10s".
pub fn time(time: Duration) -> String {
    let tenths = (time.as_millis() + 50) / 100;
    let (minutes, seconds) = (Duration::from_mins((tenths / 600) as u64), (tenths % 600) as f64 / 10.0);
    let minutes =
        if minutes.is_zero() { String::new() } else { humantime::format_duration(minutes).to_string() };
    minutes.replace(' ', "")
        + &if seconds > 0.0 || tenths == 0 { format!("{seconds}s") } else { String::new() }
}

/// The changes of state, the alerts and the retractions, with each session under the name given.
pub fn describe(timeline: &Timeline, name: impl Fn(&str) -> String) -> Vec<(Duration, String)> {
    let (mut lines, mut shown, mut alerted) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (at, event) in timeline {
        match event {
            Event::Snapshot(snapshot) => {
                let state = |session: &aggregator::Session| {
                    let reason = session.reason.map(|reason| format!(" reason={reason}")).unwrap_or_default();
                    format!(
                        "{}{reason}{}",
                        session.state,
                        if session.acknowledged { " acknowledged=true" } else { "" }
                    )
                };
                let now: Vec<_> = snapshot
                    .sessions
                    .iter()
                    .map(|session| (name(session.id.as_str()), state(session)))
                    .collect();
                let gone = shown
                    .iter()
                    .filter(|(old, _): &&(String, String)| now.iter().all(|(name, _)| name != old));
                lines.extend(gone.map(|(name, _)| (*at, format!("shows {name} absent"))));
                let changed = now.iter().filter(|row| !shown.contains(row));
                lines.extend(changed.map(|(name, state)| (*at, format!("shows {name} {state}"))));
                shown = now;
            }
            Event::Alert(alert) => {
                let name = alerted.entry(alert.key.clone()).or_insert_with(|| name(alert.session.as_str()));
                lines.push((*at, format!("alerts {name} {}", alert.kind)));
            }
            Event::Retract(retraction) => {
                let name = alerted.get(&retraction.key).map_or("?", String::as_str);
                lines.push((*at, format!("retracts {name} {}", retraction.why)));
            }
        }
    }
    lines
}
