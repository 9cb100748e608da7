//! Development commands: `cargo xtask --help`.

mod desktop;
mod e2e;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The simulator and the project's other development commands")]
enum Task {
    /// Drive the real program among real desktops and terminals
    E2e(e2e::Arguments),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::E2e(arguments) => e2e::run(arguments),
    }
}
