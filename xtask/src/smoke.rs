//! The first minute of a packaged program, on any system: it starts in a scratch home, a turn finishes,
//! and the user answers.

use std::io::{self, BufRead};
use std::path::PathBuf;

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
    let mut home = Home::on_this_desktop(&Build::Debug.unless(options.binary.clone())?)?;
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
    home.run(&["quit"])?;
    ensure!(monitor.process.wait_for_end()?.success(), "the monitor did not quit cleanly");
    Ok(())
}
