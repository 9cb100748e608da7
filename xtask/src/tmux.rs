//! A tmux server of our own, which ends when this is dropped.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use adapters::Pid;
use anyhow::{Context, Result};

use crate::home::Home;
use crate::process::output;

pub struct Tmux {
    pub socket: String,
    home: PathBuf,
    variables: BTreeMap<OsString, OsString>,
}

impl Tmux {
    /// `socket` is a name in the home, and `settings` become its `.tmux.conf`. The server starts with its
    /// first session.
    pub fn new(home: &Home, socket: &str, settings: &str) -> Result<Tmux> {
        fs::write(home.path(".tmux.conf"), settings)?;
        let socket = home.path(socket).display().to_string();
        Ok(Tmux { socket, home: home.path(""), variables: home.variables.clone() })
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let mut tmux = Command::new("tmux");
        tmux.env_clear().envs(&self.variables).current_dir(&self.home);
        output(tmux.args(["-u", "-f", ".tmux.conf", "-S", &self.socket]).args(arguments))
    }

    /// Runs `script` in the pane that this tmux command makes, and returns the pane's id and its process.
    pub fn pane(&self, command: &[&str], script: &str) -> Result<(String, Pid)> {
        let made = self.run(&[command, &["-P", "-F", "#{pane_id} #{pane_pid}", script]].concat())?;
        let (pane, pid) = made.split_once(' ').context("tmux named no pane")?;
        Ok((pane.to_owned(), Pid(pid.parse()?)))
    }

    /// The value of a format for each client.
    pub fn clients(&self, format: &str) -> Result<String> {
        self.run(&["list-clients", "-F", format])
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.run(&["kill-server"]).ok();
    }
}
