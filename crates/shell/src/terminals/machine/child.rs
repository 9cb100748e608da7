//! Other programs, each under a time limit.

use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::step::Call;
use super::{MAX_OUTPUT, within};

pub fn output(call: &Call, limit: Duration) -> Result<String> {
    let deadline = Instant::now() + limit;
    let mut child = spawn(call, unattended(call).stdout(Stdio::piped()))?;
    let mut pipe = child.stdout.take().context("no pipe")?.take(MAX_OUTPUT);
    let printed = within(limit, move || {
        let mut bytes = Vec::new();
        pipe.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    });
    finish(call, child, deadline).and(printed)
}

/// `input` must be short enough for a pipe to hold.
pub fn run(call: &Call, input: &[u8], limit: Duration) -> Result<()> {
    let mut child = spawn(call, unattended(call).stdin(Stdio::piped()))?;
    let written = child.stdin.take().context("no pipe")?.write_all(input);
    finish(call, child, Instant::now() + limit)?;
    Ok(written?)
}

/// Leaves the program running, and reports a failure that comes within `limit`.
pub fn start(call: &Call, limit: Duration) -> Result<()> {
    let mut command = unattended(call);
    // These describe where we were started, and would mislead what runs in a new terminal.
    command.env_remove("TMUX").env_remove("TMUX_PANE");
    for variable in adapters::Provider::ALL.iter().flat_map(|provider| provider.nesting_variables()) {
        command.env_remove(variable);
    }
    // Ctrl-C in our terminal must not end it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = spawn(call, &mut command)?;
    match wait(&mut child, Instant::now() + limit)? {
        Some(status) => check(call, status),
        None => Ok(thread::Builder::new().spawn(move || child.wait()).map(drop)?),
    }
}

/// Has no time limit: the user is working in it.
pub fn take_over(call: &Call) -> Result<()> {
    check(call, spawn(call, &mut prepare(Command::new(&call.program), call))?.wait()?)
}

fn prepare(mut command: Command, call: &Call) -> Command {
    command.args(&call.arguments);
    for (name, value) in &call.variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    if let Some(folder) = &call.folder {
        command.current_dir(folder);
    }
    command
}

fn unattended(call: &Call) -> Command {
    let mut command = prepare(crate::system::console::background_command(&call.program), call);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn spawn(call: &Call, command: &mut Command) -> Result<Child> {
    command.spawn().with_context(|| format!("cannot run {}", call.program))
}

fn finish(call: &Call, mut child: Child, deadline: Instant) -> Result<()> {
    let Some(status) = wait(&mut child, deadline)? else {
        child.kill()?;
        child.wait()?;
        bail!("{} did not finish in time", call.program);
    };
    check(call, status)
}

/// Polls, because waiting for a signal would take it away from tokio.
fn wait(child: &mut Child, deadline: Instant) -> Result<Option<ExitStatus>> {
    loop {
        match child.try_wait()? {
            None if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
            status => return Ok(status),
        }
    }
}

fn check(call: &Call, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "{} ended with {status}", call.program);
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const PATIENT: Duration = Duration::from_secs(60);

    #[test]
    fn a_program_that_hangs_is_given_up_on() {
        let error = output(&Call::new("sleep", &["600"]), Duration::from_millis(50)).unwrap_err();
        assert_eq!(error.to_string(), "sleep did not finish in time");
    }

    #[test]
    fn arguments_arrive_as_they_are() {
        let text = "a b; $(c) 'd'";
        assert_eq!(output(&Call::new("printf", &["%s", text]), PATIENT).unwrap(), text);
    }

    #[test]
    fn a_terminal_that_fails_at_once_is_reported() {
        assert!(start(&Call::new("false", &[]), PATIENT).unwrap_err().to_string().starts_with("false ended"));
    }
}
