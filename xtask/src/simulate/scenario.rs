//! The scenario language. `docs/extending.md` describes it.

use std::str::FromStr;
use std::time::Duration;

use adapters::Provider;
use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::SignedDuration;
use notifier::Response;
use strum::VariantNames;

use super::machine::Flaw;
use crate::agents::{Action, Traits};

#[derive(Default)]
pub struct Scenario {
    pub cast: Vec<Role>,
    pub steps: Vec<(Duration, Step)>,
    /// Every alert and retraction that must happen, as the timeline words it. No other may.
    pub notices: Vec<(Duration, String)>,
}

pub struct Role {
    pub name: String,
    pub provider: Provider,
    pub project: String,
    /// Its `parent` is a name here, not yet an id.
    pub traits: Traits,
}

pub enum Step {
    Agent {
        name: String,
        action: Action,
        text: String,
    },
    Acknowledge(String),
    Undo(String),
    Snooze(String),
    Mute(String),
    Unmute(String),
    /// Acknowledges whatever is in front on the screen.
    Dismiss,
    Respond(Response),
    /// The user goes to this session's pane, or leaves.
    Visit(Option<String>),
    Configure(String),
    /// Without this step, the monitor runs from the beginning.
    StartMonitor,
    RestartMonitor,
    Crash {
        actor: String,
        times: usize,
    },
    Flaw(Flaw, bool),
    /// The files of a provider, or of `yourturn` or its `state`, stop or start answering.
    Hang(String, bool),
    Uninstall(Provider),
    OverflowEvents,
    MoveClock(SignedDuration),
    /// The words after `shows`.
    Expect(Vec<String>),
}

impl FromStr for Scenario {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Scenario> {
        let mut scenario = Scenario::default();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            scenario.read(line).with_context(|| format!("line {number}"))?;
        }
        let expects = scenario.steps.iter().any(|(_, step)| matches!(step, Step::Expect(_)));
        ensure!(expects || !scenario.notices.is_empty(), "the scenario expects nothing");
        Ok(scenario)
    }
}

impl Scenario {
    pub fn end(&self) -> Duration {
        self.steps
            .iter()
            .map(|(at, _)| *at)
            .chain(self.notices.iter().map(|(at, _)| *at))
            .max()
            .unwrap_or_default()
    }

    fn read(&mut self, line: &str) -> Result<()> {
        let words = shlex::split(line).context("a quote is not closed")?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (at, words) = match words[..] {
            [] => return Ok(()),
            ["session", name, provider, ref traits @ ..] => return self.read_role(name, provider, traits),
            [at, ref words @ ..] => {
                (humantime::parse_duration(at).with_context(|| format!("`{at}` is no time"))?, words)
            }
        };
        ensure!(self.steps.last().is_none_or(|(last, _)| *last <= at), "times must not go backwards");
        let step = match *words {
            ["alerts" | "retracts", name, _] => {
                self.known(name)?;
                self.notices.push((at, words.join(" ")));
                return Ok(());
            }
            ["shows", "screen" | "order" | "history" | "problem" | "providers", ..] => {
                Step::Expect(words[1..].iter().map(|&word| word.into()).collect())
            }
            ["shows", subject, _, ..] => {
                subject.parse::<Provider>().map(drop).or_else(|_| self.known(subject).map(drop))?;
                Step::Expect(words[1..].iter().map(|&word| word.into()).collect())
            }
            ["user", "acknowledges", name] => Step::Acknowledge(self.known(name)?),
            ["user", "snoozes", name] => Step::Snooze(self.known(name)?),
            ["user", "undoes", name] => Step::Undo(self.known(name)?),
            ["user", "mutes", name] => Step::Mute(self.known(name)?),
            ["user", "unmutes", name] => Step::Unmute(self.known(name)?),
            ["user", "dismisses"] => Step::Dismiss,
            ["user", verb @ ("pauses" | "pauses-the-screen"), ref length @ ..] => {
                let length = length.first().map(|length| humantime::parse_duration(length)).transpose()?;
                Step::Respond(Response::Pause { length, screen_only: verb != "pauses" })
            }
            ["user", "resumes"] => Step::Respond(Response::Resume),
            ["user", "visits", name] => Step::Visit(Some(self.known(name)?)),
            ["user", "leaves"] => Step::Visit(None),
            ["user", "configures", ref lines @ ..] => Step::Configure(lines.join("\n")),
            ["monitor", "starts"] => Step::StartMonitor,
            ["monitor", "restarts"] => Step::RestartMonitor,
            [actor, "crashes"] => Step::Crash { actor: actor.into(), times: 1 },
            [actor, "crashes", times, "times"] => Step::Crash { actor: actor.into(), times: times.parse()? },
            ["machine", "sleeps" | "sets-clock", by] => Step::MoveClock(by.parse()?),
            [owner, "files-hang"] => Step::Hang(owner.into(), true),
            [owner, "files-answer"] => Step::Hang(owner.into(), false),
            ["machine", "lacks", provider] => Step::Uninstall(provider.parse().map_err(anyhow::Error::msg)?),
            ["machine", "overflows-events"] => Step::OverflowEvents,
            ["machine", "no-longer", flaw] => Step::Flaw(one_of(flaw)?, false),
            ["machine", flaw] => Step::Flaw(one_of(flaw)?, true),
            [name, action, ref text @ ..] => {
                Step::Agent { name: self.known(name)?, action: one_of(action)?, text: text.join(" ") }
            }
            _ => bail!("expected a subject and a verb"),
        };
        self.steps.push((at, step));
        Ok(())
    }

    fn read_role(&mut self, name: &str, provider: &str, words: &[&str]) -> Result<()> {
        let provider = provider.parse().map_err(anyhow::Error::msg)?;
        let mut role = Role { name: name.into(), provider, project: name.into(), traits: Traits::default() };
        for word in words {
            match word.split_once('=').unwrap_or((word, "")) {
                ("bare", "") => role.traits.is_bare = true,
                ("legacy", "") => role.traits.is_legacy = true,
                ("project", project) => role.project = project.into(),
                ("origin", origin) => role.traits.origin = Some(origin.into()),
                ("parent", parent) => {
                    role.project.clone_from(&self.role(parent)?.project);
                    role.traits.parent = Some(parent.into());
                }
                _ => bail!("`{word}` is none of: bare, legacy, project=, origin=, parent="),
            }
        }
        self.cast.push(role);
        Ok(())
    }

    fn role(&self, name: &str) -> Result<&Role> {
        self.cast
            .iter()
            .find(|role| role.name == name)
            .with_context(|| format!("no session is called `{name}`"))
    }

    fn known(&self, name: &str) -> Result<String> {
        Ok(self.role(name)?.name.clone())
    }
}

fn one_of<T: FromStr + VariantNames>(word: &str) -> Result<T> {
    word.parse().map_err(|_| anyhow!("`{word}` is none of: {}", T::VARIANTS.join(", ")))
}
