//! `cargo xtask e2e [SUITE...]`: the real program, among real programs.

mod desktop;
mod jump;
mod reliability;
mod remote;
mod seated;
mod sshd;
#[cfg(target_os = "linux")]
mod terminal;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;

pub use self::seated::Seated;
use crate::project::Build;

#[derive(clap::Args)]
pub struct Arguments {
    /// All of them, if none is named
    suites: Vec<Suite>,
    /// Run only the cases whose name contains this
    #[arg(long, default_value = "", hide_default_value = true)]
    case: String,
    /// Test this program instead of a fresh debug build
    #[arg(long)]
    program: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// The tray, the alarm panel and the banners
    Desktop,
    /// Opening a thread in tmux and in terminals
    Jump,
    /// Alerts through SSH, the marks in tmux and the picker, with no desktop
    #[cfg(target_os = "linux")]
    Terminal,
    /// Other machines, through sshd
    Remote,
    /// The commands, odd files, our own state and privacy, with no desktop
    Reliability,
}

/// A name, and a test that is given the path of `yourturn`.
type Case = (&'static str, fn(&Path) -> Result<()>);

/// Marks the error of a case that cannot run here, which is then neither passed nor failed.
#[derive(Debug)]
struct Refused;

impl Suite {
    fn cases(self) -> &'static [Case] {
        match self {
            Suite::Desktop => desktop::CASES,
            Suite::Jump => jump::CASES,
            #[cfg(target_os = "linux")]
            Suite::Terminal => terminal::CASES,
            Suite::Remote => remote::CASES,
            Suite::Reliability => reliability::CASES,
        }
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let program = Build::Debug.unless(arguments.program)?;
    let suites = if arguments.suites.is_empty() { Suite::value_variants() } else { &arguments.suites };
    let cases = suites.iter().flat_map(|suite| suite.cases());
    let cases: Vec<_> = cases.filter(|(name, _)| name.contains(&arguments.case)).collect();
    ensure!(!cases.is_empty(), "no case is named like `{}`", arguments.case);
    let mut failures = 0;
    for (name, test) in &cases {
        match test(&program) {
            Ok(()) => println!("ok      {name}"),
            Err(error) if error.is::<Refused>() => println!("skipped {name}: {error:#}"),
            Err(error) => {
                println!("FAILED  {name}: {error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} of {} cases failed", cases.len());
    Ok(())
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("this system does not allow its set-up")
    }
}
