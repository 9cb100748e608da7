//! The first minute of a packaged program, on any system: it starts in a scratch home, a turn finishes,
//! and the user answers.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::{env, fs};

use adapters::Provider;
use aggregator::State;
use anyhow::{Result, ensure};

use crate::agents::Action;
use crate::home::Home;
use crate::process::wait_until;
use crate::project::Build;

/// The lines of the desktop's log that confirm an alert, one for each surface.
const SHOWN: [&str; 2] = ["the panel is on screen", "a banner is on screen"];

#[derive(clap::Args)]
pub struct Options {
    /// Try this program, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Require that the alert reaches the screen of this desktop
    #[arg(long)]
    on_screen: bool,
    /// Wait for a line of input after each step, so that it can be looked at
    #[arg(long)]
    step: bool,
}

pub fn run(options: Options) -> Result<()> {
    let passed = |step: &str| -> Result<()> {
        println!("ok: {step}");
        if options.step {
            io::stdin().lock().read_line(&mut String::new())?;
        }
        Ok(())
    };
    let mut home = on_this_desktop(&Build::Debug.unless(options.binary.clone())?)?;
    let mut monitor = home.start()?;
    let mut agent = home.working("claude", "shop-api")?;
    passed("working")?;

    home.play(&mut agent, Action::Completes)?;
    monitor.stream.expect(&agent, &["alerts your_turn"])?;
    home.expect_state(&agent, State::YourTurn)?;
    if options.on_screen {
        wait_until("the alert is on screen", || {
            home.run(&["logs"]).map(|log| SHOWN.iter().any(|line| log.contains(line)))
        })?;
    }
    passed("alerted")?;

    let table = home.run(&["status"])?;
    ensure!(table.contains("shop-api") && table.contains("finished"), "`status` printed {table}");
    ensure!(home.has_monitor()?, "`doctor` does not see the monitor");
    let plan = home.yourturn(&["open", "--dry-run", &agent.id]).output()?;
    ensure!(plan.stdout.starts_with(b"Would "), "`open --dry-run` gave {plan:?}");
    home.play(&mut agent, Action::Prompts)?;
    monitor.stream.expect(&agent, &["retracts answered"])?;
    passed("retracted")?;
    home.run(&["quit"]).map(drop)
}

/// A scratch home that keeps the rest of our environment, without which there is no screen and Windows
/// starts nothing.
fn on_this_desktop(program: &Path) -> Result<Home> {
    let mut home = Home::new(program)?;
    for (name, value) in env::vars_os() {
        let names_a_folder = name.to_string_lossy().starts_with("XDG_")
            && name.to_string_lossy().ends_with("_HOME")
            || Provider::ALL.iter().any(|provider| name == provider.root().variable);
        if !names_a_folder {
            home.variables.entry(name).or_insert(value);
        }
    }
    for (variable, folder) in [("USERPROFILE", ""), ("APPDATA", "Roaming"), ("LOCALAPPDATA", "Local")] {
        fs::create_dir_all(home.path(folder))?;
        home.variables.insert(variable.into(), home.path(folder).into());
    }
    Ok(home)
}
