//! The real machine: answers the questions of planning, and performs its steps.

mod child;
#[cfg_attr(windows, path = "win32.rs")]
#[cfg_attr(not(windows), path = "x11.rs")]
mod native;
mod socket;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use adapters::process::{Processes, System};
use anyhow::{Context, Result};

use super::facts::{Facts, Os, Window};
use super::plan::{Call, Step};

/// An alert can be waiting for the answer.
const QUESTION_LIMIT: Duration = Duration::from_secs(2);
const STEP_LIMIT: Duration = Duration::from_secs(5);
/// A program that has not failed by now counts as started.
const START_LIMIT: Duration = Duration::from_millis(500);
/// More than any list of panes or windows.
const MAX_OUTPUT: u64 = 4 << 20;

pub struct ThisMachine;

impl Facts for ThisMachine {
    fn os(&self) -> Os {
        match env::consts::OS {
            "macos" => Os::Mac,
            "windows" => Os::Windows,
            _ => Os::Linux,
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        env::var(name).ok().filter(|value| !value.is_empty())
    }

    fn has_terminal(&self) -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    fn is_installed(&self, program: &str) -> bool {
        which::which(program).is_ok()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_absolute() && path.is_dir()
    }

    fn read(&self, file: &Path) -> Option<String> {
        fs::read_to_string(file).ok()
    }

    fn processes(&self) -> &dyn Processes {
        &System
    }

    fn ask(&self, question: &Call) -> Option<String> {
        child::output(question, QUESTION_LIMIT).ok()
    }

    fn ask_socket(&self, address: &str, question: &str, end: &'static str) -> Option<String> {
        let (address, question) = (address.to_owned(), question.to_owned());
        within(QUESTION_LIMIT, move || socket::exchange(&address, &question, end)).ok()
    }

    fn native_windows(&self, display: Option<&str>) -> Vec<Window> {
        let display = display.map(str::to_owned);
        within(QUESTION_LIMIT, move || native::windows(display.as_deref())).unwrap_or_default()
    }
}

pub fn perform(step: &Step) -> Result<()> {
    match step {
        Step::Run(call) => child::run(call, &[], STEP_LIMIT),
        Step::Start(call) => child::start(call, START_LIMIT),
        Step::TakeOver(call) => child::take_over(call),
        Step::OpenLink(link) => {
            ::open::that_detached_with_timeout(link, START_LIMIT).context("no app takes the link")
        }
        Step::Copy { text, with } if cfg!(windows) => {
            let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            child::run(with, &utf16, STEP_LIMIT)
        }
        Step::Copy { text, with } => child::run(with, text.as_bytes(), STEP_LIMIT),
        Step::Raise { display, window } => {
            let (display, window) = (display.clone(), *window);
            within(STEP_LIMIT, move || native::raise(display.as_deref(), window))
        }
    }
}

/// Gives up on blocking work that has no time limit of its own.
fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (done, result) = mpsc::sync_channel(1);
    thread::Builder::new().spawn(move || done.send(work()))?;
    result.recv_timeout(limit).ok().context("no answer in time")?
}
