//! The real machine as a stage: real time, real locks, and a real process for each agent.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use adapters::Pid;
use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Effect, Stage, change_file};

pub struct RealStage {
    home: PathBuf,
    /// Each ends when its input does, so none outlives this.
    stand_ins: BTreeMap<Pid, Child>,
}

impl RealStage {
    pub fn new(home: &Path) -> RealStage {
        RealStage { home: home.to_owned(), stand_ins: BTreeMap::new() }
    }

    fn order(&mut self, pid: Pid, order: &str) -> Result<()> {
        let child = self.stand_ins.get_mut(&pid).context("no such agent")?;
        writeln!(child.stdin.as_mut().context("no input")?, "{order}")?;
        Ok(child.stdout.as_mut().context("no output")?.read_exact(&mut [0])?)
    }
}

impl Stage for RealStage {
    fn home(&self) -> &Path {
        &self.home
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn spawn(&mut self) -> Result<Pid> {
        let child = stand_in_command()?.stdout(Stdio::piped()).spawn()?;
        let pid = Pid(child.id());
        self.stand_ins.insert(pid, child);
        Ok(pid)
    }

    fn apply(&mut self, effect: Effect) -> Result<()> {
        match effect {
            Effect::Hold(pid, path) => self.order(pid, &format!("hold {}", self.home.join(path).display())),
            Effect::Run(pid, thread) => self.order(pid, &format!("run {thread}")),
            Effect::Halt(pid) => self.order(pid, "halt"),
            Effect::Kill(pid) => self.stand_ins.remove(&pid).map_or(Ok(()), end),
            _ => change_file(&self.home, &effect).map(drop),
        }
    }
}

impl Drop for RealStage {
    fn drop(&mut self) {
        std::mem::take(&mut self.stand_ins).into_values().for_each(|child| drop(end(child)));
    }
}

/// The body of a stand-in process. It carries out one order a line, and confirms each.
pub fn stand_in() -> Result<()> {
    // An old Codex is looked for by name. Other systems have no such file.
    std::fs::write("/proc/self/comm", "codex-stand-in").ok();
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
                command
                    .replace(stand_in_command()?.env("CODEX_THREAD_ID", thread).spawn()?)
                    .map_or(Ok(()), end)?;
            }
            Some(_) => {}
            None => command.take().map_or(Ok(()), end)?,
        }
        println!();
    }
    command.map_or(Ok(()), end)
}

fn stand_in_command() -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("stand-in").stdin(Stdio::piped());
    Ok(command)
}

fn end(mut child: Child) -> Result<()> {
    drop(child.stdin.take());
    Ok(child.wait().map(drop)?)
}
