//! `cargo xtask bench [SECTION...]`: measures the real program from the outside, on homes made from a seed.
//! It reads Linux's process clocks, so it runs only there.

mod home;
mod meter;
mod observer;
mod peer;
mod product;
mod report;
mod sections;
mod workload;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::home::{Cast, Home, Live, Moulds};
use self::peer::Peer;
use self::product::Product;
use self::report::Report;
use crate::project::Build;

#[derive(clap::Args)]
pub struct Arguments {
    /// All of them, if none is named
    sections: Vec<Section>,
    /// Decides the sizes, ages and contents of the transcripts
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Past sessions in the usual home. The long history has ten times as many
    #[arg(long, default_value_t = 2000)]
    sessions: usize,
    /// How long CPU is measured. Work that is rarer than this may not be counted
    #[arg(long, default_value = "1m", value_parser = humantime::parse_duration)]
    window: Duration,
    /// Measure this program instead of a fresh release build
    #[arg(long)]
    program: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Section {
    /// From a completion on disk to the state on the stream, and to the alert
    Latency,
    /// `status` with no monitor running, and the floor under it
    Start,
    /// CPU and memory while nothing happens
    Idle,
    /// CPU and memory while six sessions write
    Load,
    /// Starting beside two live transcripts of 100 MB
    Large,
    /// Each command against a running monitor
    Commands,
    /// The tray, its menu and the windows
    Desktop,
    /// Every agent at once, each with a history and two live sessions
    Six,
    /// 200 live sessions
    Crowd,
    /// The picker, with 200 live sessions
    Picker,
    /// 200 sessions in tmux: marks, terminal alerts, and reading panes
    Tmux,
    /// 10 other machines
    Remotes,
}

/// What the sections share.
struct Bench {
    product: Product,
    peer: Option<Peer>,
    seed: u64,
    sessions: usize,
    window: Duration,
    moulds: Moulds,
    usual_home: OnceCell<Home>,
    long_home: OnceCell<Home>,
}

/// How many times longer the long history is.
const GROWTH: usize = 10;

pub fn run(arguments: Arguments) -> Result<()> {
    let program = Build::Release.unless(arguments.program)?;
    let began = Instant::now();
    let bench = Bench {
        product: Product(program),
        peer: Peer::on_path(),
        seed: arguments.seed,
        sessions: arguments.sessions,
        window: arguments.window,
        moulds: Moulds::full_size(arguments.seed)?,
        usual_home: OnceCell::new(),
        long_home: OnceCell::new(),
    };
    let mut report = Report::default();
    let chosen = if arguments.sections.is_empty() { Section::value_variants() } else { &arguments.sections };
    let mut failures = 0;
    for section in chosen {
        eprintln!("{:>4} s  {section:?}", began.elapsed().as_secs());
        if let Err(error) = section.measure()(&bench, &mut report) {
            report.note(format!("{section:?} failed: {error:#}"));
            failures += 1;
        }
    }
    bench.describe(&mut report)?;
    eprintln!("{:>4} s  Done\n", began.elapsed().as_secs());
    print!("{report}");
    ensure!(failures == 0, "{failures} of {} sections failed", chosen.len());
    Ok(())
}

impl Section {
    fn measure(self) -> fn(&Bench, &mut Report) -> Result<()> {
        match self {
            Section::Latency => sections::latency,
            Section::Start => sections::start,
            Section::Idle => sections::idle,
            Section::Load => sections::load,
            Section::Large => sections::large,
            Section::Commands => sections::commands,
            Section::Desktop => sections::desktop,
            Section::Picker => sections::picker,
            Section::Six => sections::six,
            Section::Crowd => sections::crowd,
            Section::Tmux => sections::tmux,
            Section::Remotes => sections::remotes,
        }
    }
}

impl Bench {
    /// The usual history, with live sessions that last as long as the result.
    fn usual(&self, cast: Cast) -> Result<Live<'_>> {
        self.live(
            once(&self.usual_home, || Home::with_history(self.sessions, &self.moulds, self.seed))?,
            cast,
        )
    }

    /// A longer history, of small files so that it fits on a disk.
    fn long(&self, cast: Cast) -> Result<Live<'_>> {
        let make = || Home::with_history(self.sessions * GROWTH, &Moulds::small(self.seed)?, self.seed);
        self.live(once(&self.long_home, make)?, cast)
    }

    fn live<'a>(&self, home: &'a Home, cast: Cast) -> Result<Live<'a>> {
        Live::open(home, cast, &self.moulds, self.seed)
    }

    /// The peer, if there is one, once it has shown that it sees these sessions and no others.
    fn peer_for(&self, live: &Live) -> Result<Option<&Peer>> {
        self.peer.as_ref().map(|peer| peer.check(live).map(|()| peer)).transpose()
    }

    fn describe(&self, report: &mut Report) -> Result<()> {
        for home in [&self.usual_home, &self.long_home].into_iter().filter_map(OnceCell::get) {
            report.note(format!("Seed {}: {}.", self.seed, home.summary));
        }
        let processors = fs::read_to_string("/proc/cpuinfo")?;
        let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        report.note(format!(
            "{} cores of {}, Linux {}. Files are in the page cache.",
            std::thread::available_parallelism()?,
            model.map_or(env::consts::ARCH, |(_, model)| model),
            fs::read_to_string("/proc/sys/kernel/osrelease")?.trim(),
        ));
        report.note(format!(
            "Times are medians unless a row says otherwise. CPU is a share of one core, over {}. \
             Memory is private memory (`RssAnon`), with 1 MB = 1,048,576 bytes.",
            humantime::format_duration(self.window),
        ));
        report.note(self.peer.as_ref().map_or(Ok("abtop is not on the PATH.".into()), Peer::describe)?);
        Ok(())
    }
}

fn once(cell: &OnceCell<Home>, make: impl FnOnce() -> Result<Home>) -> Result<&Home> {
    match cell.get() {
        Some(home) => Ok(home),
        None => make().map(|home| cell.get_or_init(|| home)),
    }
}
