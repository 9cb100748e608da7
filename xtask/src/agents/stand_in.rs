//! A real process in an agent's place. It holds files open and runs commands, as it is told.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use adapters::Pid;
use anyhow::{Context, Result};

use super::{Effect, change_file};

/// It ends when its input does, so it never outlives this.
pub struct StandIn(Child);

impl StandIn {
    /// `adjust` can give it a name or a variable.
    pub fn start(adjust: impl FnOnce(&mut Command)) -> Result<StandIn> {
        let mut command = Command::new(std::env::current_exe()?);
        adjust(command.arg("stand-in").stdin(Stdio::piped()).stdout(Stdio::piped()));
        Ok(StandIn(command.spawn()?))
    }

    pub fn pid(&self) -> Pid {
        Pid(self.0.id())
    }

    /// Carries out an effect of its agent, whichever pid that names.
    pub fn apply(&mut self, home: &Path, effect: &Effect) -> Result<()> {
        match effect {
            Effect::Hold(_, path) => self.order(&format!("hold {}", home.join(path).display())),
            Effect::Run(_, thread) => self.order(&format!("run {thread}")),
            Effect::Halt(_) => self.order("halt"),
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
        for line in io::stdin().lock().lines() {
            match line?.split_once(' ') {
                Some(("hold", path)) if !held.contains_key(path) => {
                    let file = File::options().read(true).append(true).open(path)?;
                    if path.ends_with(".lock") {
                        file.lock()?;
                    }
                    held.insert(path.to_owned(), file);
                }
                Some(("run", thread)) => {
                    _ = command.replace(StandIn::start(|it| _ = it.env("CODEX_THREAD_ID", thread))?)
                }
                Some(_) => {}
                None => command = None,
            }
            println!();
        }
        Ok(())
    }

    fn order(&mut self, order: &str) -> Result<()> {
        let (input, output) = self.0.stdin.as_mut().zip(self.0.stdout.as_mut()).context("it has ended")?;
        writeln!(input, "{order}")?;
        Ok(output.read_exact(&mut [0])?)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}
