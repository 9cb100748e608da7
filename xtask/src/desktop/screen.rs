//! An X display that nobody sees.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::process::Process;

/// In pixels, unless a picture needs more.
pub const USUAL_SIZE: &str = "1280x800";

pub struct Screen {
    /// The value for `DISPLAY`.
    pub display: String,
    _server: Process,
}

impl Screen {
    pub fn start(size: &str) -> Result<Screen> {
        let (numbers, number) = io::pipe()?;
        let _server = Process::spawn(
            Command::new("Xvfb")
                .args(["-displayfd", "1", "-screen", "0", &format!("{size}x24")])
                .args(["-dpi", "96", "-nolisten", "tcp", "-noreset"])
                .stdout(number)
                .stderr(Stdio::null()),
        )?;
        let number = BufReader::new(numbers).lines().next().context("Xvfb did not start")??;
        Ok(Screen { display: format!(":{number}"), _server })
    }
}
