//! `cargo xtask simulate`: scenarios and tapes, played through the real actors on a virtual clock.

mod demo;
mod judge;
pub mod machine;
mod play;
pub mod run;
mod scenario;
mod tape;
#[cfg(test)]
mod tests;

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, iter, thread};

use anyhow::{Result, ensure};
use parking_lot::Mutex;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures");

#[derive(clap::Args)]
pub struct Arguments {
    /// Names in fixtures/, or paths of scenarios, tapes or folders. Without any, all of fixtures/
    scenarios: Vec<PathBuf>,
    /// Play in real time on the real tray. Without a scenario, a demo
    #[arg(long)]
    desktop: bool,
    /// Print no timelines
    #[arg(long, short)]
    quiet: bool,
}

#[derive(Default)]
struct Outcome {
    timeline: Vec<(Duration, String)>,
    /// Empty if all went as expected.
    faults: Vec<String>,
    /// How many places the actors passed at which they could have crashed.
    #[cfg_attr(not(test), expect(dead_code))]
    crash_points: usize,
}

pub fn run(Arguments { mut scenarios, desktop, quiet }: Arguments) -> Result<()> {
    if scenarios.is_empty() {
        scenarios.push(if desktop { "demo" } else { FIXTURES }.into());
    }
    let files = scenarios.iter().map(|name| find(name)).collect::<Result<Vec<_>>>()?.concat();
    if desktop {
        return files.iter().try_for_each(|file| demo::play(&fs::read_to_string(file)?.parse()?));
    }
    // Each has a home and a clock of its own, so every core can play one.
    let waiting = Mutex::new(files.iter());
    let count_failures =
        || iter::from_fn(|| waiting.lock().next()).filter(|file| !report(file, quiet)).count();
    let cores = thread::available_parallelism()?.get();
    let failed: usize = thread::scope(|scope| {
        let players: Vec<_> = (0..cores).map(|_| scope.spawn(count_failures)).collect();
        players.into_iter().map(|player| player.join().unwrap_or_else(|panic| resume_unwind(panic))).sum()
    });
    println!("{} passed, {failed} failed", files.len() - failed);
    ensure!(failed == 0, "not everything went as expected");
    Ok(())
}

/// Plays a file, prints how it went, and returns whether it passed.
fn report(file: &Path, quiet: bool) -> bool {
    let Outcome { timeline, faults, .. } = play_file(file)
        .unwrap_or_else(|error| Outcome { faults: vec![format!("{error:#}")], ..Outcome::default() });
    let _together = io::stdout().lock();
    println!("{} {}", if faults.is_empty() { "ok    " } else { "FAILED" }, name_of(file));
    if !quiet {
        timeline.iter().for_each(|(at, line)| println!("    {:<9}{line}", run::time(*at)));
    }
    faults.iter().for_each(|line| println!("  {line}"));
    faults.is_empty()
}

fn play_file(file: &Path) -> Result<Outcome> {
    let text = fs::read_to_string(file)?;
    if is_tape(file) { tape::play(&text) } else { play::play(&text.parse()?, None) }
}

fn find(name: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    watcher::files_under(if name.is_dir() { name } else { Path::new(FIXTURES) }, 2, &mut |file| {
        files.push(file)
    });
    files.retain(|file| is_tape(file) || file.extension().is_some_and(|extension| extension == "scenario"));
    files.retain(|file| name.is_dir() || Path::new(name_of(file)) == name);
    files.extend(name.is_file().then(|| name.to_owned()));
    files.sort();
    ensure!(!files.is_empty(), "no scenario or tape is called {}", name.display());
    Ok(files)
}

fn is_tape(file: &Path) -> bool {
    file.to_string_lossy().ends_with(".tape.jsonl")
}

fn name_of(file: &Path) -> &str {
    file.file_name().and_then(|name| name.to_str()?.split('.').next()).unwrap_or_default()
}
