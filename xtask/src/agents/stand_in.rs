//! A real process in an agent's place. It holds files open and runs commands, as it is told.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use adapters::Pid;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{COMMAND_VARIABLE, Effect, WORKER_VARIABLE, change_file};

/// It ends when its input does, so it never outlives this.
pub struct StandIn(Child);

#[derive(Serialize, Deserialize)]
enum Order {
    /// Take this program's name, and sit in a terminal.
    Pose(String),
    Hold(PathBuf),
    /// Start a command for this thread.
    Run(String),
    Halt,
}

impl StandIn {
    /// `adjust` can give it a name or a variable.
    pub fn start(adjust: impl FnOnce(&mut Command)) -> Result<StandIn> {
        let mut command = Command::new(std::env::current_exe()?);
        adjust(command.arg("stand-in").stdin(Stdio::piped()).stdout(Stdio::piped()));
        Ok(StandIn(command.spawn()?))
    }

    /// One that passes for `program`, started in a terminal in that folder.
    pub fn start_as(program: &str, folder: &Path) -> Result<StandIn> {
        fs::create_dir_all(folder)?;
        let mut stand_in = StandIn::start(|command| {
            command.current_dir(folder).envs([WORKER_VARIABLE]);
            #[cfg(unix)]
            std::os::unix::process::CommandExt::arg0(command, program);
        })?;
        stand_in.order(Order::Pose(program.to_owned()))?;
        Ok(stand_in)
    }

    pub fn pid(&self) -> Pid {
        Pid(self.0.id())
    }

    /// Carries out an effect of its agent, whichever pid that names.
    pub fn apply(&mut self, home: &Path, effect: &Effect) -> Result<()> {
        match effect {
            Effect::Hold(_, path) => self.order(Order::Hold(home.join(path))),
            Effect::Run(_, thread) => self.order(Order::Run(thread.clone())),
            Effect::Halt(_) => self.order(Order::Halt),
            // Waiting closes its input.
            Effect::Kill(_) => Ok(self.0.wait().map(drop)?),
            Effect::Append(..) | Effect::Write(..) | Effect::Remove(_) => change_file(home, effect).map(drop),
        }
    }

    /// The body of the process. It carries out one order a line, and confirms each.
    pub fn serve() -> Result<()> {
        // Codex is looked for by name. Other systems have no such file.
        fs::write("/proc/self/comm", "codex-stand-in").ok();
        let (mut held, mut command) = (BTreeMap::new(), None);
        let (orders, mut replies) = own_streams()?;
        for line in BufReader::new(orders).lines() {
            match serde_json::from_str(&line?)? {
                #[cfg(target_os = "linux")]
                Order::Pose(program) => {
                    fs::write("/proc/self/comm", program)?;
                    let (screen, terminal) = crate::pty::open_terminal(80, 24)?;
                    rustix::stdio::dup2_stdin(&terminal)?;
                    rustix::stdio::dup2_stdout(&terminal)?;
                    held.insert(PathBuf::new(), screen.into());
                }
                Order::Hold(path) if !held.contains_key(&path) => {
                    let file = File::options().read(true).append(true).open(&path)?;
                    if path.extension().is_some_and(|extension| extension == "lock") {
                        file.lock()?;
                    }
                    held.insert(path, file);
                }
                Order::Run(thread) => {
                    let variables = [("CODEX_THREAD_ID", thread.as_str()), COMMAND_VARIABLE];
                    command.replace(StandIn::start(|it| _ = it.envs(variables))?);
                }
                Order::Halt => drop(command.take()),
                _ => {}
            }
            writeln!(replies)?;
        }
        Ok(())
    }

    fn order(&mut self, order: Order) -> Result<()> {
        let (input, output) = self.0.stdin.as_mut().zip(self.0.stdout.as_mut()).context("it has ended")?;
        writeln!(input, "{}", serde_json::to_string(&order)?)?;
        Ok(output.read_exact(&mut [0])?)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}

/// Copies of its input and output, which go on working when a terminal takes their places.
#[cfg(target_os = "linux")]
fn own_streams() -> io::Result<(File, File)> {
    use std::os::fd::AsFd;
    Ok((io::stdin().as_fd().try_clone_to_owned()?.into(), io::stdout().as_fd().try_clone_to_owned()?.into()))
}

#[cfg(not(target_os = "linux"))]
fn own_streams() -> io::Result<(io::Stdin, io::Stdout)> {
    Ok((io::stdin(), io::stdout()))
}
