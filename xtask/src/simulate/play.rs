//! Plays a scenario, and compares what was shown with what it expects.

use std::collections::BTreeMap;
use std::time::Duration;

use adapters::Provider;
use anyhow::{Context, Result};
use jiff::Timestamp;
use notifier::{Alert, Entry, Occasion, Response};
use serde_json::{Value, json};
use yourturn::pipeline::{Monitor, View};
use yourturn::storage::history::History;

use super::Outcome;
use super::machine::Flaw;
use super::run::{Run, describe, simulate, time};
use super::scenario::{Scenario, Step};
use crate::agents::{Action, Agent, Effect, Stage, Traits};

pub const MORNING: Timestamp = Timestamp::constant(1_798_880_400, 0);
/// How late a thing may be shown: the throttle, or the restart of an actor.
const TOLERANCE: Duration = Duration::from_millis(260);
/// A crash starts a round of polling afresh, so what only a poll finds can come this much sooner or later.
const LONGEST_POLL: Duration = Duration::from_secs(2);
/// How long the monitor runs on after the last line, so that a stray alert is seen.
const EPILOGUE: Duration = Duration::from_secs(10);

pub struct Cast(BTreeMap<String, Agent>);

/// With `crash_at`, an actor crashes at the place with that number, counted over all actors.
pub fn play(scenario: &Scenario, crash_at: Option<usize>) -> Result<Outcome> {
    simulate(MORNING, async |run| {
        run.machine.state().crash_at = crash_at;
        run.machine.state().shows_presence =
            scenario.steps.iter().any(|(_, step)| matches!(step, Step::Visit(_)));
        let mut cast = Cast::new(scenario, MORNING);
        let is_cast = |provider: &Provider| scenario.cast.iter().any(|role| role.provider == *provider);
        Provider::ALL.iter().filter(|it| !is_cast(it)).try_for_each(|&provider| run.uninstall(provider))?;
        if !scenario.steps.iter().any(|(_, step)| matches!(step, Step::StartMonitor)) {
            run.start_monitor().await?;
        }
        let (mut expected, mut actual) = (scenario.notices.clone(), Vec::new());
        let mut steps: Vec<_> = scenario.steps.iter().collect();
        let due = |(at, step): &(Duration, Step)| {
            if matches!(step, Step::Expect(_)) { *at + TOLERANCE } else { *at }
        };
        steps.sort_by_key(|step| due(step));
        for entry @ (at, step) in steps {
            run.until(due(entry)).await;
            if let Step::Expect(words) = step {
                expected.push((*at, format!("shows {}", words.join(" "))));
                actual.push((*at, format!("shows {}", cast.observe(run.monitor()?, words)?.join(" "))));
            }
            take(step, run, &mut cast).await.with_context(|| format!("at {}", time(*at)))?;
        }
        run.until(scenario.end() + EPILOGUE).await;
        let timeline = describe(&run.take_timeline(), |id| cast.name_of(id));
        let is_shifted = crash_at.is_some() && rests_on_polling(scenario);
        let shift = if is_shifted { LONGEST_POLL } else { Duration::ZERO };
        for (at, line) in timeline.iter().filter(|(_, line)| !line.starts_with("shows")) {
            let is_it = |(due, wanted): &&(Duration, String)| {
                wanted == line && (due.saturating_sub(shift)..=*due + TOLERANCE + shift).contains(at)
            };
            actual.push((scenario.notices.iter().find(is_it).map_or(*at, |(due, _)| *due), line.clone()));
        }
        let machine = run.machine.state();
        let mut faults = diff(expected, actual);
        faults.extend(machine.spared.iter().map(|name| format!("nothing called `{name}` crashed or hung")));
        Ok(Outcome { timeline, faults, crash_points: machine.crash_points })
    })
}

/// Whether anything in it makes no event: a visit, a write on a silent machine, or a prompt that is inferred.
fn rests_on_polling(scenario: &Scenario) -> bool {
    let infers = |name: &String| {
        scenario
            .cast
            .iter()
            .any(|role| role.name == *name && matches!(role.provider.name(), "codex" | "gemini"))
    };
    scenario.steps.iter().any(|(_, step)| match step {
        Step::Agent { name, action: Action::AsksPermission, .. } => infers(name),
        step => matches!(step, Step::Visit(_) | Step::Flaw(Flaw::IsSilentAboutOpenFiles, _)),
    })
}

async fn take(step: &Step, run: &mut Run, cast: &mut Cast) -> Result<()> {
    let session = |run: &Run, name: &str| {
        let snapshot = run.monitor()?.snapshot();
        let session = snapshot.sessions.iter().find(|session| session.id.as_str() == cast.0[name].id);
        session.cloned().with_context(|| format!("{name} is not listed"))
    };
    let key_of = |run: &Run, name: &str| {
        session(run, name)?.key.clone().with_context(|| format!("{name} has no handoff"))
    };
    let respond = async |run: &Run, response| run.monitor()?.respond(response).await;
    match step {
        Step::Acknowledge(name) => respond(run, Response::Acknowledge(vec![key_of(run, name)?])).await?,
        Step::Undo(name) => respond(run, Response::Undo(vec![key_of(run, name)?])).await?,
        Step::Snooze(name) => respond(run, Response::Snooze(key_of(run, name)?, None)).await?,
        Step::Mute(name) => respond(run, Response::Mute(session(run, name)?.thread())).await?,
        Step::Unmute(name) => respond(run, Response::Unmute(session(run, name)?.thread())).await?,
        Step::Dismiss => {
            let visible =
                run.monitor()?.view().borrow().alerts.first().context("the screen is empty")?.key.clone();
            respond(run, Response::Acknowledge(vec![visible])).await?
        }
        Step::Respond(response) => respond(run, response.clone()).await?,
        Step::Visit(name) => {
            run.machine.state().user_is_at = name.as_ref().map(|name| cast.0[name].id.clone())
        }
        Step::StartMonitor | Step::RestartMonitor => run.start_monitor().await?,
        Step::Crash { actor, times } => run.machine.crash(actor, *times),
        Step::Flaw(flaw, true) => run.machine.state().flaws.extend([*flaw]),
        Step::Flaw(flaw, false) => run.machine.state().flaws.retain(|other| other != flaw),
        Step::Hang(owner, hangs) => run.machine.hang(owner, *hangs),
        Step::Uninstall(provider) => run.uninstall(*provider)?,
        Step::OverflowEvents => run.machine.overflow_events(),
        Step::MoveClock(by) => run.machine.move_clock(*by),
        Step::Agent { .. } | Step::Configure(_) | Step::Expect(_) => cast.take(step, &mut run.machine)?,
    }
    Ok(())
}

impl Cast {
    pub fn new(scenario: &Scenario, now: Timestamp) -> Cast {
        let mut agents: BTreeMap<String, Agent> = BTreeMap::new();
        for role in &scenario.cast {
            let traits = Traits {
                parent: role.traits.parent.as_ref().map(|name| agents[name].id.clone()),
                ..role.traits.clone()
            };
            agents.insert(role.name.clone(), Agent::new(role.provider, &role.project, traits, now));
        }
        Cast(agents)
    }

    /// Takes a step that only changes files and processes, and so works on any stage.
    pub fn take(&mut self, step: &Step, stage: &mut dyn Stage) -> Result<()> {
        match step {
            Step::Agent { name, action, text } => {
                self.0.get_mut(name).context("no such session")?.does(stage, *action, text)
            }
            Step::Configure(text) => {
                stage.apply(Effect::Write(".config/yourturn/config.toml".into(), text.clone()))
            }
            _ => Ok(()),
        }
    }

    fn name_of(&self, id: &str) -> String {
        self.0.iter().find(|(_, agent)| agent.id == id).map_or(id, |(name, _)| name).to_owned()
    }

    /// The words that would be true in place of `expected`.
    fn observe(&self, monitor: &Monitor, expected: &[String]) -> Result<Vec<String>> {
        let View { snapshot, alerts, .. } = monitor.view().borrow().clone();
        let (subject, claims) = expected.split_first().context("nothing is expected")?;
        let facts = match (subject.as_str(), subject.parse::<Provider>()) {
            ("screen", _) => alerts.iter().map(|alert| self.pop_up(alert)).collect(),
            ("order", _) => {
                snapshot.sessions.iter().map(|session| self.name_of(session.id.as_str())).collect()
            }
            ("history", _) => self.history(monitor)?,
            ("providers", _) => snapshot.providers.keys().map(Provider::to_string).collect(),
            ("problem", _) => {
                let quoted = |problem: &String| {
                    claims.iter().find(|part| problem.contains(*part)).unwrap_or(problem).clone()
                };
                snapshot.problems.iter().map(quoted).collect()
            }
            (_, Ok(provider)) => self.fields(&json!(snapshot.providers[&provider]), claims),
            (name, _) => match &snapshot
                .sessions
                .iter()
                .filter(|session| session.id.as_str() == self.0[name].id)
                .collect::<Vec<_>>()[..]
            {
                [] => vec!["absent".to_owned()],
                [session] => self.fields(&json!(session), claims),
                rows => vec![format!("in {} rows", rows.len())],
            },
        };
        Ok([vec![subject.clone()], facts].concat())
    }

    /// `a`, `reminder:a` or `summary:a,b`.
    fn pop_up(&self, alert: &Alert) -> String {
        let name = |alert: &Alert| self.name_of(alert.session.as_str());
        match &alert.occasion {
            Occasion::Handoff => name(alert),
            Occasion::Reminder => format!("reminder:{}", name(alert)),
            Occasion::Return(alerts) => {
                format!("summary:{}", alerts.iter().map(name).collect::<Vec<_>>().join(","))
            }
        }
    }

    /// `a:answered`, or `a` while it stands.
    fn history(&self, monitor: &Monitor) -> Result<Vec<String>> {
        let mut log = Vec::new();
        History::in_folder(&monitor.folders().state()).read(|entry| log.push(entry))?;
        let outcome = |entry: &Entry| entry.outcome.map(|why| format!(":{why}")).unwrap_or_default();
        let entries = Entry::latest(log, Duration::MAX, MORNING);
        Ok(entries.iter().map(|entry| self.name_of(entry.session.as_str()) + &outcome(entry)).collect())
    }

    /// A claim is a state, or `field=value` with the JSON's names, as in `context/tokens=64000`.
    fn fields(&self, json: &Value, claims: &[String]) -> Vec<String> {
        let value = |field: &str| match json.pointer(&format!("/{field}")) {
            Some(Value::String(text)) => self.name_of(text),
            Some(other) => other.to_string(),
            None => "missing".to_owned(),
        };
        let fact = |claim: &String| {
            claim
                .split_once('=')
                .map_or_else(|| value("state"), |(field, _)| format!("{field}={}", value(field)))
        };
        claims.iter().map(fact).collect()
    }
}

fn diff(expected: Vec<(Duration, String)>, actual: Vec<(Duration, String)>) -> Vec<String> {
    let [expected, actual] = [expected, actual].map(|mut lines| {
        lines.sort();
        lines.iter().map(|(at, line)| format!("{:<9}{line}\n", time(*at))).collect::<String>()
    });
    let diff = similar::TextDiff::from_lines(&expected, &actual)
        .unified_diff()
        .header("expected", "actual")
        .to_string();
    diff.lines().map(str::to_owned).collect()
}
