//! The real program in a throw-away home.

mod stream;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, mem};

use adapters::Provider;
use aggregator::{Snapshot, State};
use anyhow::{Result, ensure};
use tempfile::TempDir;
use yourturn::storage::files;
use yourturn::storage::folders::Folders;

pub use self::stream::Stream;
use crate::agents::{self, Action, Agent, PROMPT, RealStage, Stage, Traits};
use crate::desktop::Desktop;
use crate::process::{Process, output, wait_until};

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

/// A root that appears later is found only by the next recovery scan.
fn install_usual_agents(home: &Path) -> Result<()> {
    Ok(agents::install(Provider::ALL.iter().filter(|provider| provider.is_always_listed()), home)?)
}

impl Home {
    /// With no desktop.
    pub fn new(program: &Path) -> Result<Home> {
        let scratch = tempfile::tempdir()?;
        let home = scratch.path().join("home");
        install_usual_agents(&home)?;
        let search_path = env::var_os("PATH").unwrap_or_default();
        let variables = [
            ("HOME", home.clone().into()),
            ("XDG_RUNTIME_DIR", scratch.path().into()),
            ("PATH", search_path),
        ];
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Ok(Home { stage: RealStage::new(&home), program: program.to_owned(), variables, scratch })
    }

    pub fn with_every_agent(program: &Path) -> Result<Home> {
        let home = Home::new(program)?;
        agents::install(Provider::ALL, home.stage.home())?;
        Ok(home)
    }

    /// It keeps the rest of our environment, without which there is no screen and Windows starts nothing.
    pub fn on_this_desktop(program: &Path) -> Result<Home> {
        let mut home = Home::new(program)?;
        let leads_to_our_files = |name: &str| {
            name.ends_with("HOME") || Provider::ALL.iter().any(|provider| name == provider.root().variable)
        };
        // X11 looks for its key in the home.
        home.variables
            .extend(env::home_dir().map(|ours| ("XAUTHORITY".into(), ours.join(".Xauthority").into())));
        home.variables
            .extend(env::vars_os().filter(|(name, _)| !leads_to_our_files(&name.to_string_lossy())));
        for (variable, folder) in [("USERPROFILE", ""), ("APPDATA", "Roaming"), ("LOCALAPPDATA", "Local")] {
            fs::create_dir_all(home.path(folder))?;
            home.variables.insert(variable.into(), home.path(folder).into());
        }
        Ok(home)
    }

    pub fn on(desktop: &Desktop, program: &Path) -> Result<Home> {
        install_usual_agents(&desktop.home())?;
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

    /// All that a command prints which must end with status 1, and so neither succeeds nor crashes.
    pub fn refusal(&self, arguments: &[&str]) -> Result<String> {
        let output = self.yourturn(arguments).output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        ensure!(output.status.code() == Some(1), "{arguments:?} ended with {}: {printed}", output.status);
        Ok(printed)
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
        Stream::open(self.yourturn(&["watch", "--json"]), self.scratch.path())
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
