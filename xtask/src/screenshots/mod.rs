//! `cargo xtask screenshots`: the images in `docs/images`, taken of the real program on a private desktop.
//! The sessions in them are made up. Install the font Inter first (Debian: `fonts-inter`).
//!
//! It leaves more in `screenshots` beside the program, to look at after a change: each surface with few and
//! with many sessions.

mod picker;
mod samples;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use aggregator::{Session, Snapshot};
use anyhow::{Result, ensure};
use notifier::Alert;
use serde_json::{Value, json};
use yourturn::pipeline::Event;
use yourturn::storage::files;
use yourturn::storage::folders::Folders;

use crate::desktop::{Desktop, Icon, LIST, PANEL, TRAY_ICON};
use crate::process::{Process, wait_until};
use crate::project::{self, Build};

/// The windows are drawn at twice their size, to be shown at half their width.
const SCALE: &str = "2";
const THEMES: [&str; 2] = ["light", "dark"];

/// Neither the X server nor the tray says when a frame has reached the screen.
const SETTLE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// Take only the pictures of the picker
    #[arg(long)]
    picker: bool,
    /// Use this program instead of a fresh debug build
    #[arg(long)]
    program: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let program = Build::Debug.unless(arguments.program)?;
    let (docs, review) = (project::root().join("docs/images"), program.with_file_name("screenshots"));
    fs::create_dir_all(&review)?;
    picker::take(&program, &docs, &review)?;
    if arguments.picker {
        return Ok(());
    }
    let studio = Studio { desktop: Desktop::bare_of_size("1920x1600")?, program };
    studio.desktop.run(&["xdotool", "mousemove", "0", "1599"])?;

    let icons = studio.icons()?;
    studio.sheet(&icons, &[("#2b2b2b", 48)], &docs.join("icons.png"))?;
    let rows = [("#f2f2f2", 16), ("#1c1c1c", 16), ("#f2f2f2", 32), ("#1c1c1c", 32)];
    studio.sheet(&icons, &rows, &review.join("icons.png"))?;
    for theme in THEMES {
        studio.windows(12, theme, |kind| docs.join(format!("{kind}-{theme}.png")))?;
        for sessions in [3, 30] {
            let file = |kind: &str| review.join(format!("{kind}-{sessions}-{theme}.png"));
            studio.windows(sessions, theme, file)?;
            studio.menu(sessions, theme, &file("menu"))?;
        }
    }
    Ok(())
}

struct Studio {
    desktop: Desktop,
    program: PathBuf,
}

impl Studio {
    fn windows(&self, sessions: usize, theme: &str, file: impl Fn(&str) -> PathBuf) -> Result<()> {
        let snapshot = samples::snapshot(sessions);
        let alert = |session: &Session| Some(Alert::new(session.key.clone()?, session, true));
        let alerts: Vec<_> = snapshot.waiting().filter_map(|session| alert(session)).collect();
        let alert = json!({ "alert": { "alert": alerts[0], "others": alerts.len() - 1, "theme": theme } });
        self.window("panel", PANEL, &alert, &file("panel"))?;
        self.window(
            "list",
            LIST,
            &json!({ "sessions": { "snapshot": snapshot, "theme": theme } }),
            &file("list"),
        )
    }

    fn window(&self, kind: &str, title: &str, message: &Value, file: &Path) -> Result<()> {
        let ((stdin, mut to_window), (from_window, stdout)) = (io::pipe()?, io::pipe()?);
        let mut command = self.desktop.command(&self.program);
        command.args(["window", kind]).env("WINIT_X11_SCALE_FACTOR", SCALE).stdin(stdin).stdout(stdout);
        let _window = Process::spawn(&mut command)?;
        drop(command);
        writeln!(to_window, "{message}")?;
        let mut answers = BufReader::new(from_window).lines();
        ensure!(
            answers.any(|answer| answer.is_ok_and(|answer| answer == "\"shown\"")),
            "the {kind} did not show"
        );
        thread::sleep(SETTLE);

        let id = self.desktop.run(&["xdotool", "search", "--name", title])?;
        // Only the panel's cut corners are pure black.
        save(&self.desktop, &["import", "-window", &id, "-transparent", "black"], file)
    }

    /// The menu in a real tray, on a screen of 800 px.
    fn menu(&self, sessions: usize, theme: &str, file: &Path) -> Result<()> {
        let desktop = Desktop::bare()?;
        let _tray = desktop.spawn(&[
            "env",
            &format!("GTK_THEME=Adwaita:{theme}"),
            "xfce4-panel",
            "--disable-wm-check",
        ])?;
        let mut resident = Resident::start(&desktop, &self.program)?;
        wait_until("the icon is in the tray", || Ok(Icon::of(&resident.process, &desktop).is_in_tray()))?;
        resident.show(samples::snapshot(sessions))?;
        desktop.click(TRAY_ICON, 3)?;
        thread::sleep(2 * SETTLE);
        save(&desktop, &["import", "-window", "root", "-crop", "760x800+0+0", "+repage"], file)
    }

    /// Each sample's caption, and a file with the icon that a resident gives the tray for it.
    fn icons(&self) -> Result<Vec<(&'static str, String)>> {
        let _tray = self.desktop.start_tray()?;
        let mut resident = Resident::start(&self.desktop, &self.program)?;
        let icon = |(caption, snapshot): (&'static str, Snapshot)| {
            self.desktop
                .run(&[&self.program.to_string_lossy(), if snapshot.paused { "pause" } else { "resume" }])?;
            resident.show(snapshot)?;
            let file = self.desktop.home().join(format!("{caption}.pam"));
            fs::write(&file, Icon::of(&resident.process, &self.desktop).picture()?)?;
            Ok((caption, file.display().to_string()))
        };
        samples::icons().into_iter().map(icon).collect()
    }

    /// The icons side by side, once for each background and size. Small ones are enlarged pixel by pixel.
    fn sheet(&self, icons: &[(&str, String)], rows: &[(&str, u32)], file: &Path) -> Result<()> {
        let mut strips = Vec::new();
        for (background, size) in rows {
            let strip = self.desktop.home().join(format!("{background}-{size}.png")).display().to_string();
            let (shrunk, cell) =
                (format!("{size}x{size}"), if *size < 48 { "96x96+24+20" } else { "48x48+52+20" });
            let mut montage = vec!["montage", "-font", "Inter-Regular", "-pointsize", "22"];
            for (caption, icon) in icons {
                montage.extend(["-label", caption, "(", icon, "-scale", &shrunk, ")"]);
            }
            montage.extend(["-filter", "point", "-tile", "x1", "-geometry", cell]);
            self.desktop
                .run(&[&montage[..], &["-fill", "#a0a0a0", "-background", background, &strip]].concat())?;
            strips.push(strip);
        }
        let strips = strips.iter().map(String::as_str);
        save(
            &self.desktop,
            &["convert"].into_iter().chain(strips).chain(["-append"]).collect::<Vec<_>>(),
            file,
        )
    }
}

/// A monitor that the samples reach as another machine's sessions.
struct Resident {
    process: Process,
    feed: File,
}

impl Resident {
    fn start(desktop: &Desktop, program: &Path) -> Result<Resident> {
        let feed = desktop.home().join("feed.jsonl");
        let command = json!(["tail", "-f", feed]);
        let settings = format!("alerts.kinds = []\nremote = [{{ name = \"dev\", command = {command} }}]\n");
        files::write_atomically(&Folders::under(&desktop.home()).settings_file(), settings.as_bytes())?;
        let resident =
            Resident { feed: File::create(feed)?, process: Process::spawn(&mut desktop.command(program))? };
        wait_until("the monitor runs", || Ok(Icon::of(&resident.process, desktop).menu().is_ok()))?;
        Ok(resident)
    }

    fn show(&mut self, snapshot: Snapshot) -> Result<()> {
        writeln!(self.feed, "{}", json!(Event::Snapshot(snapshot.into())))?;
        thread::sleep(2 * SETTLE);
        Ok(())
    }
}

/// Runs an ImageMagick command that lacks only its output.
fn save(desktop: &Desktop, command: &[&str], file: &Path) -> Result<()> {
    desktop.run(
        &[command, &["-strip", "+dither", "-colors", "255", "-depth", "8", &file.to_string_lossy()]].concat(),
    )?;
    println!("{}", file.display());
    Ok(())
}
