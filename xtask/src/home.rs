//! The real program in a throw-away home.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, mem};

use adapters::Provider;
use aggregator::{Snapshot, State};
use anyhow::{Result, ensure};
use tempfile::{NamedTempFile, TempDir};
use yourturn::pipeline::Event;
use yourturn::storage::files;
use yourturn::storage::folders::Folders;

use crate::agents::{Action, Agent, RealStage, Stage, Traits};
use crate::desktop::Desktop;
use crate::process::{Process, output, wait_until};
use crate::simulate::run::describe;

const PROMPT: &str = "Fix the login form";

pub struct Home {
    pub stage: RealStage,
    program: PathBuf,
    /// All that its commands have in their environment.
    pub variables: BTreeMap<OsString, OsString>,
    /// Holds the output of commands. Without a desktop, it is also `XDG_RUNTIME_DIR` and holds the home.
    pub scratch: TempDir,
}

/// A resident monitor, and a reader of its events.
pub struct Resident {
    pub stream: Stream,
    pub process: Process,
}

/// A running `watch --json`.
pub struct Stream {
    _process: Process,
    pub file: NamedTempFile,
    output: BufReader<File>,
    unfinished: Vec<u8>,
    /// The alerts and retractions that [`Stream::expect`] has seen, and how many of them it has judged.
    notices: Vec<(Duration, Event)>,
    judged: usize,
}

/// A root that appears later is found only by the next recovery scan.
fn install_agents(home: &Path) -> Result<()> {
    let mut usual = Provider::ALL.iter().filter(|provider| provider.is_always_listed());
    Ok(usual.try_for_each(|provider| fs::create_dir_all(provider.root().usual(home)))?)
}

impl Home {
    /// With no desktop.
    pub fn new(program: &Path) -> Result<Home> {
        let scratch = tempfile::tempdir()?;
        let home = scratch.path().join("home");
        install_agents(&home)?;
        let search_path = env::var_os("PATH").unwrap_or_default();
        let variables = [
            ("HOME", home.clone().into()),
            ("XDG_RUNTIME_DIR", scratch.path().into()),
            ("PATH", search_path),
        ];
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Ok(Home { stage: RealStage::new(&home), program: program.to_owned(), variables, scratch })
    }

    pub fn on(desktop: &Desktop, program: &Path) -> Result<Home> {
        install_agents(&desktop.home())?;
        Ok(Home {
            stage: RealStage::new(&desktop.home()),
            variables: desktop.variables(),
            ..Home::new(program)?
        })
    }

    pub fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.stage.home().join(file)
    }

    pub fn folders(&self) -> Folders {
        Folders::under(self.stage.home())
    }

    pub fn configure(&self, settings: &str) -> Result<()> {
        files::write_atomically(&self.folders().settings_file(), settings.as_bytes())
    }

    /// From now on the program is always run with this shell text before it.
    pub fn wrap(&mut self, before: &str) -> Result<()> {
        let program = mem::replace(&mut self.program, self.scratch.path().join("wrapped"));
        fs::write(&self.program, format!("#!/bin/sh\n{before} '{}' \"$@\"", program.display()))?;
        self.sh("chmod +x $0").map(drop)
    }

    pub fn yourturn(&self, arguments: &[&str]) -> Command {
        self.command(&self.program, arguments)
    }

    /// A shell script, in which `$0` is the program.
    pub fn script(&self, script: &str) -> Command {
        let mut command = self.command("sh", &["-ec", script]);
        command.arg(&self.program);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        output(&mut self.yourturn(arguments))
    }

    pub fn sh(&self, script: &str) -> Result<String> {
        output(&mut self.script(script))
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(serde_json::from_str(&self.run(&["status", "--json"])?)?)
    }

    pub fn start(&self) -> Result<Resident> {
        self.start_with(self.yourturn(&[]))
    }

    /// Returns once the first scan is done and the stream is open, so that later handoffs are heard.
    pub fn start_with(&self, mut command: Command) -> Result<Resident> {
        let errors = File::create(self.scratch.path().join("stderr"))?;
        let mut process = Process::spawn(command.stdout(Stdio::null()).stderr(errors))?;
        wait_until("the monitor runs", || {
            self.ensure_running(&mut process)?;
            self.has_monitor()
        })?;
        Ok(Resident { stream: self.watch()?, process })
    }

    /// What the monitor has printed there.
    pub fn stderr(&self) -> Result<String> {
        Ok(fs::read_to_string(self.scratch.path().join("stderr"))?)
    }

    pub fn ensure_running(&self, monitor: &mut Process) -> Result<()> {
        ensure!(monitor.exit_status()?.is_none(), "it has exited: {}", self.stderr()?);
        Ok(())
    }

    pub fn has_monitor(&self) -> Result<bool> {
        let report = self.yourturn(&["doctor", "--report"]).output()?.stdout;
        Ok(String::from_utf8_lossy(&report).contains("ok    monitor"))
    }

    pub fn watch(&self) -> Result<Stream> {
        let file = NamedTempFile::new_in(&self.scratch)?;
        let process = Process::spawn(self.yourturn(&["watch", "--json"]).stdout(file.reopen()?))?;
        let (output, (unfinished, notices, judged)) = (BufReader::new(file.reopen()?), Default::default());
        let mut stream = Stream { _process: process, file, output, unfinished, notices, judged };
        wait_until("the stream begins", || Ok(!stream.output.fill_buf()?.is_empty()))?;
        Ok(stream)
    }

    /// A new session in the middle of a turn, which the program has seen.
    pub fn working(&mut self, provider: &str, project: &str) -> Result<Agent> {
        self.working_on(provider, project, PROMPT)
    }

    pub fn working_on(&mut self, provider: &str, project: &str, prompt: &str) -> Result<Agent> {
        let provider = provider.parse().map_err(anyhow::Error::msg)?;
        let mut agent = Agent::new(provider, project, Traits::default(), self.stage.now());
        agent.does(&mut self.stage, Action::Prompts, prompt)?;
        self.expect_state(&agent, State::Working)?;
        Ok(agent)
    }

    /// A new session that has just finished a turn.
    pub fn finished(&mut self, provider: &str, project: &str) -> Result<Agent> {
        let mut agent = self.working(provider, project)?;
        self.play(&mut agent, Action::Completes)?;
        Ok(agent)
    }

    pub fn play(&mut self, agent: &mut Agent, action: Action) -> Result<()> {
        agent.does(&mut self.stage, action, PROMPT)
    }

    pub fn expect_state(&self, agent: &Agent, state: State) -> Result<()> {
        wait_until(&format!("{} is {state}", agent.provider), || {
            Ok(self.snapshot()?.sessions.iter().any(|row| row.id.as_str() == agent.id && row.state == state))
        })
    }

    /// Waits until the sessions of exactly these projects wait for the user, in this order.
    pub fn expect_waiting(&self, projects: &[&str]) -> Result<()> {
        wait_until(&format!("{projects:?} are waiting"), || {
            Ok(self
                .snapshot()?
                .waiting()
                .filter_map(|row| row.project.as_deref())
                .eq(projects.iter().copied()))
        })
    }

    fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.stage.home()).stdin(Stdio::null());
        command.env_clear().envs(&self.variables);
        command
    }
}

impl Stream {
    /// The events that have been printed since the last call.
    pub fn read(&mut self) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        while self.output.read_until(b'\n', &mut self.unfinished)? > 0 && self.unfinished.ends_with(b"\n") {
            events.push(serde_json::from_slice(&mem::take(&mut self.unfinished))?);
        }
        Ok(events)
    }

    /// Waits for the next alerts and retractions, which must be these, as in "alerts your_turn" and
    /// "retracts answered", and all about `agent`.
    pub fn expect(&mut self, agent: &Agent, expected: &[&str]) -> Result<()> {
        wait_until(&format!("{} {expected:?}", agent.provider), || {
            let notices = self.read()?.into_iter().filter(|event| !matches!(event, Event::Snapshot(_)));
            self.notices.extend(notices.map(|event| (Duration::ZERO, event)));
            Ok(self.notices.len() >= self.judged + expected.len())
        })?;
        let heard = describe(&self.notices, str::to_owned).split_off(self.judged);
        let heard: Vec<String> =
            heard.iter().map(|(_, line)| line.replace(&format!("{} ", agent.id), "")).collect();
        self.judged = self.notices.len();
        ensure!(heard == expected, "expected {expected:?}, but heard {heard:?}");
        Ok(())
    }
}
