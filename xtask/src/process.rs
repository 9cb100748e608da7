//! Other processes: running them, waiting for them and looking at them.

use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
#[cfg(unix)]
use rustix::process::{Pid, Signal};

/// A process that ends when this is dropped.
pub struct Process(Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Process> {
        command.spawn().map(Process).with_context(|| cannot_run(command))
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// `None` while it runs.
    pub fn exit_status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.0.try_wait()?)
    }

    pub fn wait_for_end(&mut self) -> Result<ExitStatus> {
        wait_until("a process ends", || Ok(self.exit_status()?.is_some()))?;
        Ok(self.0.wait()?)
    }

    /// Sends SIGTERM, where there is such a thing, and waits for the end.
    pub fn terminate(&mut self) -> Result<ExitStatus> {
        if self.exit_status()?.is_none() {
            #[cfg(unix)]
            rustix::process::kill_process(Pid::from_child(&self.0), Signal::TERM)?;
            #[cfg(not(unix))]
            self.0.kill()?;
        }
        self.wait_for_end()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.terminate().is_err() {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}

/// What a process has open.
pub struct Descriptors {
    /// The monitor has one of these for each agent whose end it awaits.
    pub of_processes: u64,
    pub others: u64,
}

impl Descriptors {
    pub fn of(pid: u32) -> Result<Descriptors> {
        let targets =
            fs::read_dir(format!("/proc/{pid}/fd"))?.filter_map(|fd| fd.ok()?.path().read_link().ok());
        let (of_processes, others): (Vec<_>, Vec<_>) =
            targets.partition(|target| target.is_relative() && target.to_string_lossy().contains("pidfd"));
        Ok(Descriptors { of_processes: of_processes.len() as u64, others: others.len() as u64 })
    }
}

/// Runs a command that must succeed, and lets it print.
pub fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_run(command))?;
    ensure!(status.success(), "{} ended with {status}", command.get_program().display());
    Ok(())
}

/// What a command that must succeed prints, without the white space around it.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| cannot_run(command))?;
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
    ensure!(output.status.success(), "{words:?} ended with {}: {printed}{errors}", output.status);
    Ok(printed.trim().to_owned())
}

/// Asks again and again, for long enough that a busy machine does not fail.
pub fn wait_until(what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !holds()? {
        if Instant::now() > deadline {
            bail!("timed out waiting until {what}");
        }
        thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

/// A number from `/proc/<pid>/status`.
pub fn status_of(pid: u32, field: &str) -> Result<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1));
    Ok(value.with_context(|| format!("the process has no {field}"))?.parse()?)
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run {}; .ci/run lists the packages that the tests need", command.get_program().display())
}
