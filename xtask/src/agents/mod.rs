//! Make-believe agents, which leave the same traces as the real ones.

mod claude;
mod codex;
mod copilot;
mod database;
mod gemini;
mod opencode;
mod pi;
mod real;
mod stand_in;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::{Pid, Provider};
use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use uuid::{Builder, Uuid};

pub use self::database::{Statement, commit};
pub use self::real::RealStage;
pub use self::stand_in::StandIn;

/// What tells Gemini's worker from its launcher, and its commands from its hooks. The others ignore both.
pub const WORKER_VARIABLE: (&str, &str) = ("GEMINI_CLI_NO_RELAUNCH", "true");
pub const COMMAND_VARIABLE: (&str, &str) = ("GEMINI_CLI", "1");

/// What an agent or its user does. In a scenario it is written in kebab case, with one optional word
/// or quoted text after it.
#[derive(Debug, Clone, Copy, PartialEq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    /// The agent starts, or resumes the session. Any other action implies this.
    Opens,
    /// The user submits the text.
    Prompts,
    Thinks,
    /// Starts the shell command in the text.
    Calls,
    Returns,
    /// Writes its final message, but does not end the turn yet.
    Answers,
    Completes,
    /// Ends the turn with background agents at work.
    Delegates,
    /// With the HTTP status in the text.
    Fails,
    AsksPermission,
    AsksQuestion,
    /// The user grants the permission or answers the question.
    IsAnswered,
    IsInterrupted,
    /// The user runs a command that the model does not answer.
    RunsLocalCommand,
    KeepsBooks,
    IsRenamed,
    /// Appends the text to its transcript, as one line.
    Writes,
    /// Its transcript is copied into the folder in the text, or else another project's or the archive.
    IsCopied,
    /// Codex moves the transcript. For Claude it is the desktop app's record that says so.
    IsArchived,
    /// Claude Desktop rewrites its record, with the title in the text.
    IsStampedByApp,
    /// Asks the model again, with nothing in between.
    Retries,
    /// Its connection starts to receive, and stops.
    Streams,
    FallsSilent,
    /// Ctrl+Z, and `fg`.
    IsSuspended,
    IsContinued,
    /// Its pane shows the text from now on, with `|` for a line break.
    Draws,
    /// Its clock is behind by the duration in the text from now on.
    LagsBy,
    Exits,
    IsKilled,
}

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
    has_written: bool,
    lag: Duration,
    turn: String,
    /// The call that has not returned, and whether it is a command.
    call: Option<(String, bool)>,
}

/// A change to the machine. Paths are relative to the home.
#[derive(Debug, Clone)]
pub enum Effect {
    Append(PathBuf, String),
    Write(PathBuf, String),
    Remove(PathBuf),
    /// The process keeps the file open, and locks it if it is a lock.
    Hold(Pid, PathBuf),
    /// The process starts a command on behalf of this thread.
    Run(Pid, String),
    Halt(Pid),
    Kill(Pid),
}

/// What the system or a terminal shows of a process.
pub enum Condition {
    Receives(bool),
    IsSuspended(bool),
    Shows(String),
}

/// Where agents play: the real machine, or the simulator's.
pub trait Stage {
    fn home(&self) -> &Path;
    fn now(&self) -> Timestamp;
    fn spawn(&mut self) -> Result<Pid>;
    fn apply(&mut self, effect: Effect) -> Result<()>;

    /// Starts a process that can be found by its name and its folder, as in a terminal.
    fn spawn_as(&mut self, _program: &str, _folder: &Path) -> Result<Pid> {
        self.spawn()
    }

    fn impose(&mut self, _: Pid, _: Condition) -> Result<()> {
        bail!("only the simulator can do that")
    }
}

impl Agent {
    pub fn new(provider: Provider, project: &str, traits: Traits, now: Timestamp) -> Agent {
        let (id, cwd) = (new_id(now), format!("/home/dev/{project}"));
        let (id, transcript) = match provider.name() {
            "claude" => claude::name(id, &cwd, &traits),
            "codex" => codex::name(id, now),
            "copilot" => copilot::name(id),
            "gemini" => gemini::name(id, project),
            "pi" => pi::name(id, project),
            _ => opencode::name(id),
        };
        Agent {
            provider,
            id,
            transcript,
            cwd,
            traits,
            process: None,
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
        let play = match self.provider.name() {
            "claude" => claude::play,
            "codex" => codex::play,
            "copilot" => copilot::play,
            "gemini" => gemini::play,
            "pi" => pi::play,
            _ => opencode::play,
        };
        if is_opening && action != Action::Opens {
            play(self, stage, Action::Opens, "")?;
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
            _ => play(self, stage, action, text)?,
        }
        match self.process.take_if(|_| matches!(action, Action::Exits | Action::IsKilled)) {
            Some((pid, _)) => stage.apply(Effect::Kill(pid)),
            None => Ok(()),
        }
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

/// Carries out an effect on a file, and returns the file if it is still there.
pub fn change_file(home: &Path, effect: &Effect) -> Result<Option<File>> {
    let (path, text, appends) = match effect {
        Effect::Append(path, text) => (home.join(path), text, true),
        Effect::Write(path, text) => (home.join(path), text, false),
        Effect::Remove(path) if home.join(path).exists() => {
            return Ok(fs::remove_file(home.join(path)).map(|()| None)?);
        }
        _ => return Ok(None),
    };
    fs::create_dir_all(path.parent().unwrap_or(home))?;
    let mut file = File::options().create(true).write(true).append(appends).truncate(!appends).open(path)?;
    file.write_all(text.as_bytes())?;
    Ok(Some(file))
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
    Uuid::to_string(
        &Builder::from_unix_timestamp_millis(now.as_millisecond().unsigned_abs(), &random).into_uuid(),
    )
}

/// The fields of both objects.
fn merge(mut base: Value, more: Value) -> Value {
    if let (Some(base), Value::Object(more)) = (base.as_object_mut(), more) {
        base.extend(more);
    }
    base
}
