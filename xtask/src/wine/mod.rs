//! The Windows build under Wine: the scenarios, the smoke test, and pictures of its desktop.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, iter, thread};

use anyhow::{Context, Result, ensure};

use crate::desktop::{Screen, USUAL_SIZE};
use crate::process::{output, succeed};
use crate::project;

const TARGET: &str = "x86_64-pc-windows-gnu";
/// The last icon of the taskbar, and a spot with nothing on it.
const TRAY_ICON: [&str; 2] = ["1270", "790"];
const WALLPAPER: [&str; 2] = ["20", "400"];
const DRAWING: Duration = Duration::from_secs(3);
/// What `stand_ins.c` replaces, and the libraries that it calls.
const LINKING: [&str; 3] =
    ["-Wl,--wrap=Shell_NotifyIconGetRect,--wrap=GetFileInformationByHandle", "-lntdll", "-lkernel32"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Play only these, as `simulate` names them, and leave out the desktop
    scenarios: Vec<PathBuf>,
}

struct Wine {
    folder: PathBuf,
    screen: Screen,
}

pub fn run(Arguments { scenarios }: Arguments) -> Result<()> {
    let wine = Wine::start()?;
    wine.build()?;
    if scenarios.is_empty() {
        wine.try_the_desktop()?;
        println!("The pictures are in {}.", wine.folder.display());
    }
    succeed(wine.xtask(&["simulate", "--quiet"]).args(scenarios))
}

impl Wine {
    fn start() -> Result<Wine> {
        let wine = Wine { folder: project::target().join("wine"), screen: Screen::start(USUAL_SIZE)? };
        if !wine.tools().join("ready").exists() {
            fs::create_dir_all(&wine.folder)?;
            succeed(
                wine.command("bash")
                    .args(["-c", include_str!("toolchain.sh"), "toolchain"])
                    .arg(wine.tools()),
            )?;
        }
        Ok(wine)
    }

    fn build(&self) -> Result<()> {
        let (source, stand_ins) =
            (project::root().join("xtask/src/wine/stand_ins.c"), self.folder.join("stand_ins.o"));
        succeed(Command::new("x86_64-w64-mingw32-gcc").arg("-c").arg(source).arg("-o").arg(&stand_ins))?;
        let linking = iter::once(stand_ins.display().to_string()).chain(LINKING.map(str::to_owned));
        let flags = linking.map(|argument| format!("-Clink-arg={argument}")).collect::<Vec<_>>().join("\x1f");
        let mut cargo = self.command(self.tools().join("bin/cargo"));
        cargo.args([
            "build",
            "-Zbuild-std",
            "--locked",
            "--ignore-rust-version",
            "--workspace",
            "--target",
            TARGET,
        ]);
        // Elsewhere even a debug build has an optimised standard library.
        cargo.args(["--config", "profile.dev.package.std.opt-level=2"]);
        cargo.arg("--target-dir").arg(&self.folder).env("CARGO_ENCODED_RUSTFLAGS", flags);
        cargo.env("RUSTC_WRAPPER", project::root().join(".ci/older-rustc"));
        succeed(cargo.current_dir(project::root()))
    }

    /// Runs the smoke test one step at a time, and looks at the screen in between.
    fn try_the_desktop(&self) -> Result<()> {
        let mut smoke = self.xtask(&["smoke", "--step", "--on-screen", "--binary"]);
        let mut smoke =
            smoke.arg(self.program("yourturn")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut go_on, steps) = smoke.stdin.take().zip(smoke.stdout.take()).context("it has no pipes")?;
        let mut pictures = BTreeMap::new();
        let mut look =
            |name: &str| self.picture(name).map(|picture| pictures.insert(name.to_owned(), picture));
        for line in BufReader::new(steps).lines() {
            let line = line?;
            println!("{line}");
            let Some(step) = line.trim().strip_prefix("ok: ") else { continue };
            look(step)?;
            if step == "retracted" {
                self.click(TRAY_ICON, "3")?;
                look("menu")?;
                self.click(WALLPAPER, "1")?;
                self.click(TRAY_ICON, "1")?;
                look("list")?;
            }
            writeln!(go_on)?;
        }
        ensure!(smoke.wait()?.success(), "the smoke test failed under Wine");
        for step in ["alerted", "menu", "list"] {
            ensure!(pictures[step] != pictures["working"], "nothing appeared for `{step}`");
        }
        ensure!(pictures["retracted"] == pictures["working"], "the alert left something on the screen");
        Ok(())
    }

    fn click(&self, [x, y]: [&str; 2], button: &str) -> Result<()> {
        output(self.command("xdotool").args(["mousemove", x, y, "click", button, "sleep", "1"])).map(drop)
    }

    /// Saves a picture. Returns a digest of all but the lowest strip, where the taskbar and its tooltips are.
    fn picture(&self, name: &str) -> Result<String> {
        thread::sleep(DRAWING);
        let file = self.folder.join(format!("{name}.png"));
        output(self.command("import").args(["-window", "root"]).arg(&file))?;
        output(self.command("convert").arg(file).args(["-crop", "100%x85%+0+0", "-format", "%#", "info:"]))
    }

    fn xtask(&self, arguments: &[&str]) -> Command {
        let mut command = self.command("wine");
        command.arg(self.program("xtask")).args(arguments);
        command
    }

    fn program(&self, name: &str) -> PathBuf {
        self.folder.join(TARGET).join(format!("debug/{name}.exe"))
    }

    fn tools(&self) -> PathBuf {
        self.folder.join("tools")
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let usual = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(iter::once(self.tools().join("bin")).chain(env::split_paths(&usual)));
        let mut command = Command::new(program);
        command.env("PATH", path.unwrap_or(usual)).env("WINEPREFIX", self.folder.join("prefix"));
        command.env("DISPLAY", &self.screen.display).envs([
            ("RUSTC_BOOTSTRAP", "1"),
            ("SCREEN", USUAL_SIZE),
            ("WINEDEBUG", "-all"),
            ("WINEDLLOVERRIDES", "mscoree,mshtml="),
        ]);
        command
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        self.command("wineserver").arg("--kill").status().ok();
    }
}
