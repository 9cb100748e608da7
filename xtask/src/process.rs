//! Other processes: running them, waiting for them and looking at them.

use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};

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

    /// Sends SIGTERM and waits for the end.
    pub fn terminate(&mut self) -> Result<()> {
        if self.exit_status()?.is_none() {
            Command::new("kill").arg(self.id().to_string()).status()?;
        }
        wait_until("a process ends", || Ok(self.exit_status()?.is_some()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.terminate().is_err() {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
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
