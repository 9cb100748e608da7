//! Make-believe agents, which leave the same traces as the real ones.

mod action;
mod claude;
mod codex;
mod copilot;
mod database;
mod gemini;
mod opencode;
mod pi;
mod real;
mod stage;
mod stand_in;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use adapters::{Pid, Provider};
use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use uuid::Builder;
use yourturn::storage::files;

pub use self::action::Action;
pub use self::database::{Statement, commit};
pub use self::real::RealStage;
pub use self::stage::{Condition, Effect, Stage, change_file};
pub use self::stand_in::StandIn;

/// The user's words, where they do not matter.
pub const PROMPT: &str = "Fix the login form";

/// What tells Gemini's worker from its launcher, and its commands from its hooks. The others ignore both.
pub const WORKER_VARIABLE: (&str, &str) = ("GEMINI_CLI_NO_RELAUNCH", "true");
pub const COMMAND_VARIABLE: (&str, &str) = ("GEMINI_CLI", "1");

#[derive(Debug, Clone, Default)]
pub struct Traits {
    /// It leaves a transcript and nothing else, as seen from outside its container.
    pub is_bare: bool,
    /// Claude Code 2.1.90, or Codex 0.135.
    pub is_legacy: bool,
    /// Claude's `entrypoint`, or Codex's `originator`.
    pub origin: Option<String>,
    /// The id of the session whose subagent it is.
    pub parent: Option<String>,
}

pub struct Agent {
    pub provider: Provider,
    pub id: String,
    /// Relative to the home.
    pub transcript: PathBuf,
    cwd: String,
    traits: Traits,
    process: Option<(Pid, Timestamp)>,
    play: Play,
    has_written: bool,
    lag: Duration,
    turn: String,
    /// The call that has not returned, and whether it is a command.
    call: Option<(String, bool)>,
}

/// Leaves the traces of an action, with its text, as one provider does.
type Play = fn(&mut Agent, &mut dyn Stage, Action, &str) -> Result<()>;

impl Agent {
    pub fn new(provider: Provider, project: &str, traits: Traits, now: Timestamp) -> Agent {
        let (id, cwd) = (new_id(now), format!("/home/dev/{project}"));
        let ((id, transcript), play): (_, Play) = match provider.name() {
            "claude" => (claude::name(id, &cwd, &traits), claude::play),
            "codex" => (codex::name(id, now), codex::play),
            "copilot" => (copilot::name(id), copilot::play),
            "gemini" => (gemini::name(id, project), gemini::play),
            "opencode" => (opencode::name(id), opencode::play),
            "pi" => (pi::name(id, project), pi::play),
            other => panic!("{other} needs a make-believe agent in xtask/src/agents"),
        };
        Agent {
            provider,
            id,
            transcript,
            cwd,
            traits,
            process: None,
            play,
            has_written: false,
            lag: Duration::ZERO,
            turn: String::new(),
            call: None,
        }
    }

    pub fn does(&mut self, stage: &mut dyn Stage, action: Action, text: &str) -> Result<()> {
        if action == Action::LagsBy {
            self.lag = humantime::parse_duration(text)?;
            return Ok(());
        }
        let leaves_it_closed =
            matches!(action, Action::Writes | Action::IsCopied | Action::IsArchived | Action::IsStampedByApp);
        let is_opening = self.process.is_none() && !leaves_it_closed;
        if is_opening {
            self.process = Some((self.spawn(stage)?, self.now(stage)));
        } else if action == Action::Opens {
            bail!("the session is open already");
        }
        if is_opening && action != Action::Opens {
            (self.play)(self, stage, Action::Opens, "")?;
        }
        match action {
            Action::Writes => stage.apply(Effect::Append(self.transcript.clone(), format!("{text}\n")))?,
            Action::IsCopied if !text.is_empty() => self.copy_to(stage, text)?,
            Action::Streams | Action::FallsSilent => {
                self.impose(stage, Condition::Receives(action == Action::Streams))?
            }
            Action::IsSuspended | Action::IsContinued => {
                self.impose(stage, Condition::IsSuspended(action == Action::IsSuspended))?
            }
            Action::Draws => self.impose(stage, Condition::Shows(text.replace('|', "\n")))?,
            Action::IsKilled => {}
            _ => (self.play)(self, stage, action, text)?,
        }
        match self.process.take_if(|_| matches!(action, Action::Exits | Action::IsKilled)) {
            Some((pid, _)) => stage.apply(Effect::Kill(pid)),
            None => Ok(()),
        }
    }

    /// Rewrites its transcript as though it had always worked in `folder`.
    pub fn move_to(&mut self, home: &Path, folder: &Path) -> Result<()> {
        let (transcript, folder) = (home.join(&self.transcript), folder.display().to_string());
        let moved = fs::read_to_string(&transcript)?.replace(&self.cwd, &folder);
        self.cwd = folder;
        files::write_atomically(&transcript, moved.as_bytes())
    }

    /// Pi has no prompts for permission.
    pub fn can(&self, action: Action) -> bool {
        action != Action::AsksPermission || self.provider.name() != "pi"
    }

    /// Claude and Codex are known by a registry and a lock. The others need a folder that really exists.
    fn spawn(&mut self, stage: &mut dyn Stage) -> Result<Pid> {
        if matches!(self.provider.name(), "claude" | "codex") {
            return stage.spawn();
        }
        let folder = stage.home().join(Path::new(&self.cwd).file_name().unwrap_or_default());
        self.cwd = folder.display().to_string();
        stage.spawn_as(self.provider.name(), &folder)
    }

    /// The time by the agent's own clock.
    fn now(&self, stage: &dyn Stage) -> Timestamp {
        stage.now() - self.lag
    }

    fn impose(&self, stage: &mut dyn Stage, condition: Condition) -> Result<()> {
        stage.impose(self.process.context("the session is not open")?.0, condition)
    }

    fn append(&mut self, stage: &mut dyn Stage, records: impl IntoIterator<Item = Value>) -> Result<()> {
        let lines: String = records.into_iter().map(|record| format!("{record}\n")).collect();
        if lines.is_empty() {
            return Ok(());
        }
        self.has_written = true;
        stage.apply(Effect::Append(self.transcript.clone(), lines))
    }

    fn copy_to(&self, stage: &mut dyn Stage, folder: &str) -> Result<()> {
        let text = fs::read_to_string(stage.home().join(&self.transcript))?;
        stage.apply(Effect::Write(
            Path::new(folder).join(self.transcript.file_name().unwrap_or_default()),
            text,
        ))
    }

    fn new_call(&mut self, now: Timestamp, is_command: bool) -> String {
        self.call.insert((format!("call_{}", new_id(now)), is_command)).0.clone()
    }
}

/// Makes the root of each provider, by which it counts as installed.
pub fn install<'a>(providers: impl IntoIterator<Item = &'a Provider>, home: &Path) -> io::Result<()> {
    providers.into_iter().try_for_each(|provider| fs::create_dir_all(provider.root().usual(home)))
}

/// Changes a file of JSON that several sessions share.
fn rewrite<T>(stage: &mut dyn Stage, path: &Path, change: impl FnOnce(&mut T)) -> Result<()>
where
    T: Default + Serialize + DeserializeOwned,
{
    let text = fs::read_to_string(stage.home().join(path)).unwrap_or_default();
    let mut value = serde_json::from_str(&text).unwrap_or_default();
    change(&mut value);
    stage.apply(Effect::Write(path.to_owned(), serde_json::to_string(&value)?))
}

fn new_id(now: Timestamp) -> String {
    let random = std::array::from_fn(|_| fastrand::u8(..));
    Builder::from_unix_timestamp_millis(now.as_millisecond().unsigned_abs(), &random).into_uuid().to_string()
}

/// The fields of both objects.
fn merge(mut base: Value, more: Value) -> Value {
    if let (Some(base), Value::Object(more)) = (base.as_object_mut(), more) {
        base.extend(more);
    }
    base
}
