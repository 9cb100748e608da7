//! `cargo xtask screenshots`: the images in `docs/images`, taken of the real program on a private desktop.
//! The sessions in them are made up. Install the font Inter first (Debian: `fonts-inter`).

mod samples;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::thread;
use std::time::Duration;

use aggregator::Session;
use anyhow::{Result, ensure};
use notifier::Alert;
use serde_json::{Value, json};
use yourturn::pipeline::Event;
use yourturn::storage::files;
use yourturn::storage::folders::Folders;

use crate::desktop::Desktop;
use crate::process::{Process, wait_until};
use crate::project::{self, Build};

/// Everything is drawn at twice its size, to be shown at half its width.
const SCALE: &str = "2";

/// Neither the X server nor the tray says when a frame has reached the screen.
const SETTLE: Duration = Duration::from_secs(1);

pub fn run() -> Result<()> {
    let program = Build::Debug.make()?;
    let folder = project::root().join("docs/images");
    fs::create_dir_all(&folder)?;
    let desktop = Desktop::bare((1920, 1400))?;
    desktop.run(&["xdotool", "mousemove", "0", "1399"])?;
    let studio = Studio { desktop, program: &program, folder: &folder };

    let snapshot = samples::snapshot(samples::sessions());
    let alert = |session: &Session| Some(Alert::new(session.key.clone()?, session, true));
    let alerts: Vec<_> = snapshot.waiting().filter_map(|session| alert(session)).collect();
    for theme in ["light", "dark"] {
        let queue = json!({ "alerts": { "alerts": alerts, "theme": theme } });
        studio.window("panel", "yourturn alert", theme, &queue)?;
        let sessions = json!({ "sessions": { "snapshot": snapshot, "theme": theme } });
        studio.window("list", "yourturn sessions", theme, &sessions)?;
    }
    studio.icons()
}

struct Studio<'a> {
    desktop: Desktop,
    program: &'a Path,
    folder: &'a Path,
}

impl Studio<'_> {
    fn window(&self, kind: &str, title: &str, theme: &str, message: &Value) -> Result<()> {
        let ((stdin, mut to_window), (from_window, stdout)) = (io::pipe()?, io::pipe()?);
        let mut command = self.desktop.command(self.program);
        command.args(["window", kind]).env("WINIT_X11_SCALE_FACTOR", SCALE).stdin(stdin).stdout(stdout);
        let _window = Process::spawn(&mut command)?;
        drop(command);
        writeln!(to_window, "{message}")?;
        let mut answers = BufReader::new(from_window);
        ensure!(answers.read_line(&mut String::new())? > 0, "the {kind} did not show");
        thread::sleep(SETTLE);

        let id = self.desktop.run(&["xdotool", "search", "--name", title])?;
        // Only the panel's cut corners are pure black.
        self.save(&["import", "-window", &id, "-transparent", "black"], &format!("{kind}-{theme}.png"))
    }

    /// A resident's own tray icon. The samples reach it as another machine's sessions.
    fn icons(&self) -> Result<()> {
        let (desktop, home) = (&self.desktop, self.desktop.home());
        let feed_path = home.join("feed.jsonl");
        let mut feed = File::create(&feed_path)?;
        let command = json!(["tail", "-f", feed_path]);
        let settings = format!("alerts.kinds = []\nremote = [{{ name = \"box\", command = {command} }}]\n");
        files::write_atomically(&Folders::under(&home).settings_file(), settings.as_bytes())?;

        let _tray =
            desktop.spawn(&["env", &format!("GDK_SCALE={SCALE}"), "xfce4-panel", "--disable-wm-check"])?;
        let _resident = Process::spawn(&mut desktop.command(self.program))?;
        let yourturn = |argument| desktop.run(&[&self.program.to_string_lossy(), argument]);
        wait_until("the monitor runs", || Ok(yourturn("logs").is_ok()))?;

        let mut montage =
            ["montage", "-font", "Inter-Regular", "-pointsize", "22"].map(String::from).to_vec();
        for (index, (label, snapshot)) in samples::icons().into_iter().enumerate() {
            writeln!(feed, "{}", json!(Event::Snapshot(snapshot.clone().into())))?;
            yourturn(if snapshot.paused { "pause" } else { "resume" })?;
            thread::sleep(2 * SETTLE);
            let file = home.join(format!("{index}.png")).display().to_string();
            desktop.run(&["import", "-window", "root", "-crop", "56x56+4+4", "+repage", &file])?;
            montage.extend(["-label".to_owned(), label.to_owned(), file]);
        }
        let corner = format!("{}[1x1+0+0]", home.join("0.png").display());
        let panel_colour = desktop.run(&["convert", &corner, "-format", "#%[hex:p]", "info:"])?;
        let layout = ["-tile", "x1", "-geometry", "+52+20", "-fill", "white", "-background", &panel_colour];
        self.save(&montage.iter().map(String::as_str).chain(layout).collect::<Vec<_>>(), "icons.png")
    }

    /// Runs an ImageMagick command that lacks only its output.
    fn save(&self, command: &[&str], name: &str) -> Result<()> {
        let file = self.folder.join(name);
        self.desktop.run(
            &[command, &["-strip", "+dither", "-colors", "255", "-depth", "8", &file.to_string_lossy()]]
                .concat(),
        )?;
        println!("{}", file.display());
        Ok(())
    }
}
