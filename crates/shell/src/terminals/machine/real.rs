//! The real machine: answers the questions of planning, and performs its steps.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use adapters::Pid;
use adapters::process::{Processes, System};
use anyhow::{Context, Result};
use jiff::Timestamp;

use super::answers::Answers;
use super::consent::{self, Consent};
use super::facts::{Facts, Origin, Os, Window};
use super::step::{Call, Step};
use super::{child, kwin, native, socket, tty, within};

/// An alert can be waiting for the answer.
const QUESTION_LIMIT: Duration = Duration::from_secs(2);
const STEP_LIMIT: Duration = Duration::from_secs(5);
/// A program that has not failed by now counts as started.
const START_LIMIT: Duration = Duration::from_millis(500);

// Shared by all threads, so that one listing serves every pane of a terminal.
static PRINTED: Answers<Call, String> = Answers::new();
static SAID: Answers<(String, String), String> = Answers::new();
static WINDOWS: Answers<Option<String>, Vec<Window>> = Answers::new();

#[derive(Debug, Default)]
pub struct ThisMachine {
    origin: Origin,
    /// An earlier answer to the same question serves while it is younger than this.
    max_age: Duration,
}

impl ThisMachine {
    /// Asks every question afresh.
    pub fn serving(origin: Origin) -> ThisMachine {
        ThisMachine { origin, max_age: Duration::ZERO }
    }

    /// For the monitor's own looks, which are many and alike.
    pub fn remembering(max_age: Duration) -> ThisMachine {
        ThisMachine { origin: Origin::Monitor, max_age }
    }
}

impl Facts for ThisMachine {
    fn os(&self) -> Os {
        match env::consts::OS {
            "macos" => Os::Mac,
            "windows" => Os::Windows,
            _ => Os::Linux,
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        match (&self.origin, name) {
            (Origin::Click { activation_token }, "XDG_ACTIVATION_TOKEN") => activation_token.clone(),
            // Where the monitor was once started says nothing of where the user is now.
            (Origin::Click { .. } | Origin::Monitor, "TMUX" | "ZELLIJ_SESSION_NAME") => None,
            _ => env::var(name).ok().filter(|value| !value.is_empty()),
        }
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn tty(&self, pid: Pid) -> Option<PathBuf> {
        tty::of(pid)
    }

    fn has_terminal(&self) -> bool {
        self.origin == Origin::Command && io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    fn unused_for(&self, tty: &Path) -> Option<Duration> {
        tty::unused_for(tty)
    }

    fn consent(&self, bundle: &str) -> Consent {
        consent::of(bundle, self.origin != Origin::Monitor)
    }

    fn own_program(&self) -> Option<String> {
        env::current_exe().ok()?.into_os_string().into_string().ok()
    }

    fn is_installed(&self, program: &str) -> bool {
        which::which(program).is_ok()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_absolute() && path.is_dir()
    }

    fn is_executable(&self, path: &Path) -> Option<bool> {
        cfg_select! {
            unix => Some(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).ok()?) & 0o100 != 0),
            _ => path.exists().then_some(true),
        }
    }

    fn read(&self, file: &Path) -> Option<String> {
        fs::read_to_string(file).ok()
    }

    fn processes(&self) -> &dyn Processes {
        &System
    }

    fn ask(&self, question: &Call) -> Option<String> {
        PRINTED.get(question, self.max_age, || child::output(question, QUESTION_LIMIT).ok())
    }

    fn ask_socket(&self, address: &str, question: &str, end: &'static str) -> Option<String> {
        let (address, question) = (address.to_owned(), question.to_owned());
        SAID.get(&(address.clone(), question.clone()), self.max_age, || {
            within(QUESTION_LIMIT, move || socket::exchange(&address, &question, end)).ok()
        })
    }

    fn native_windows(&self, display: Option<&str>) -> Vec<Window> {
        let display = display.map(str::to_owned);
        let windows = WINDOWS.get(&display.clone(), self.max_age, || {
            within(QUESTION_LIMIT, move || native::windows(display.as_deref())).ok()
        });
        windows.unwrap_or_default()
    }
}

pub fn perform(step: &Step) -> Result<()> {
    match step {
        Step::Run(call) => child::run(call, &[], STEP_LIMIT),
        Step::Start(call) => child::start(call, START_LIMIT),
        Step::TakeOver(call) => child::take_over(call),
        Step::OpenLink(link) => ::open::that_detached(link).context("no app takes the link"),
        Step::Copy { text, with } if cfg!(windows) => {
            let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            child::run(with, &utf16, STEP_LIMIT)
        }
        Step::Copy { text, with } => child::run(with, text.as_bytes(), STEP_LIMIT),
        Step::RaiseWithKWin { bus, owners, title } => {
            kwin::raise(bus.as_deref(), owners, title.as_deref(), STEP_LIMIT)
        }
        Step::Ring(device) => tty::write(device, "\x07"),
        Step::Raise { display, window } => {
            let (display, window) = (display.clone(), *window);
            within(STEP_LIMIT, move || native::raise(display.as_deref(), window))
        }
    }
}
