//! Development commands: `cargo xtask --help`.

mod agents;
#[cfg(target_os = "linux")]
mod bench;
mod desktop;
mod dist;
mod e2e;
mod home;
mod process;
mod project;
#[cfg(target_os = "linux")]
mod pty;
mod screenshots;
mod simulate;
mod smoke;
mod soak;
mod tmux;
#[cfg(target_os = "linux")]
mod wine;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The simulator and the project's other development commands")]
enum Task {
    /// Make the packages for this system
    Dist(dist::Options),
    /// Play scenarios and tapes through the real actors, on a virtual clock
    Simulate(simulate::Arguments),
    /// Be the process of a make-believe agent
    #[command(hide = true)]
    StandIn,
    /// Drive the real program among real desktops and terminals
    E2e(e2e::Arguments),
    /// Start a program in a scratch home, finish a turn, and check the alert
    Smoke(smoke::Options),
    /// Build for Windows, and run the desktop and the scenarios under Wine
    #[cfg(target_os = "linux")]
    Wine(wine::Arguments),
    /// Run many sessions for a long time, counting alerts and watching for leaks
    Soak(soak::Options),
    /// Take the pictures in docs/images
    Screenshots(screenshots::Arguments),
    /// Measure the release build, and print a table of its targets
    #[cfg(target_os = "linux")]
    Bench(bench::Arguments),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Simulate(arguments) => simulate::run(arguments),
        Task::StandIn => agents::StandIn::serve(),
        Task::Dist(options) => dist::run(options),
        Task::E2e(arguments) => e2e::run(arguments),
        Task::Smoke(options) => smoke::run(options),
        #[cfg(target_os = "linux")]
        Task::Wine(arguments) => wine::run(arguments),
        Task::Soak(options) => soak::run(options),
        Task::Screenshots(arguments) => screenshots::run(arguments),
        #[cfg(target_os = "linux")]
        Task::Bench(arguments) => bench::run(arguments),
    }
}
