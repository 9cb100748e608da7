//! A tmux server of our own, which ends when this is dropped.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use adapters::Pid;
use anyhow::{Context, Result};

use crate::home::Home;
use crate::process::output;

pub type Variables = BTreeMap<OsString, OsString>;

pub struct Tmux {
    pub socket: String,
    home: PathBuf,
    variables: Variables,
}

impl Tmux {
    /// `socket` is a name in the home, and `settings` become its `.tmux.conf`. The server starts with its
    /// first session.
    pub fn new(home: &Home, socket: &str, settings: &str) -> Result<Tmux> {
        Tmux::within(&home.path(""), home.variables.clone(), socket, settings)
    }

    pub fn within(home: &Path, variables: Variables, socket: &str, settings: &str) -> Result<Tmux> {
        fs::write(home.join(".tmux.conf"), settings)?;
        Ok(Tmux { socket: home.join(socket).display().to_string(), home: home.to_owned(), variables })
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.env_clear().envs(&self.variables).current_dir(&self.home);
        tmux.args(["-u", "-f", ".tmux.conf", "-S", &self.socket]).args(arguments);
        tmux
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        output(&mut self.command(arguments))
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
