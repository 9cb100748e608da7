//! `config.toml`. No file is needed, and every key has a default.

mod command;
mod reading;
mod resolve;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Provider;
use aggregator::{Ageing, Host, Visibility};
use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use toml_edit::DocumentMut;

pub use self::command::CommandLine;
use crate::storage::files;
use crate::storage::folders::Folders;

/// Every setting at its default, commented out.
pub const TEMPLATE: &str = include_str!("template.toml");

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Agent folders to watch besides the usual one.
    #[serde(deserialize_with = "Provider::known_keys")]
    pub roots: BTreeMap<Provider, Vec<PathBuf>>,
    pub sessions: Visibility,
    pub alerts: notifier::Policy,
    pub desktop: Desktop,
    pub terminal: Terminal,
    pub commands: Commands,
    pub ageing: Ageing,
    pub watch: watcher::Timing,
    pub remote: Vec<Remote>,
    /// What is wrong with the file, a sentence for each mistake.
    #[serde(skip)]
    pub mistakes: Vec<String>,
    /// Reading the file again can give more even if it has not changed: it could not be opened, or it names an
    /// ignored folder that is not there yet, and that may turn out to be a link.
    #[serde(skip)]
    pub is_provisional: bool,
    /// The part of the file from which these were made.
    #[serde(skip)]
    valid: reading::Tables,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Desktop {
    pub surface: Surface,
    pub theme: Theme,
    pub sound: bool,
    pub linger: Linger,
}

/// How long a finished turn's panel stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Linger {
    For(Duration),
    Forever,
}

impl Default for Linger {
    fn default() -> Self {
        Linger::For(Duration::from_secs(10))
    }
}

impl TryFrom<String> for Linger {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.as_str() {
            "forever" => Ok(Linger::Forever),
            length => humantime::parse_duration(length)
                .map(Linger::For)
                .or(Err("expected a duration, or `forever`")),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Terminal {
    pub notify: TerminalNotify,
}

/// The escape sequence with which a terminal is told of an alert.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TerminalNotify {
    #[default]
    Auto,
    Osc9,
    Osc99,
    Osc777,
    Bell,
    Off,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Surface {
    #[default]
    Auto,
    Panel,
    Banner,
    Both,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    Auto,
    Light,
    Dark,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Commands {
    pub on_alert: Option<CommandLine>,
    pub on_retract: Option<CommandLine>,
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    /// Whether alert events carry the excerpt.
    pub excerpts: bool,
    /// `on_alert` runs only for what is still unseen after this long.
    #[serde(with = "humantime_serde")]
    pub delay: Duration,
    /// Opens a terminal and runs the arguments that are added to it.
    pub terminal: Vec<String>,
}

/// Another machine, reached through a command that prints its event stream.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    pub name: Host,
    pub command: CommandLine,
    /// What opening one of its sessions runs. `{id}` stands for the session's id.
    #[serde(default)]
    pub attach: Vec<String>,
}

impl Default for Commands {
    fn default() -> Self {
        Commands {
            on_alert: None,
            on_retract: None,
            timeout: Duration::from_secs(10),
            excerpts: false,
            delay: Duration::ZERO,
            terminal: Vec::new(),
        }
    }
}

impl Settings {
    /// Goes on with what is valid. A file that cannot be read at all gives no commands and no details.
    pub fn load(folders: &Folders) -> Settings {
        Settings::default().reload(folders)
    }

    /// The settings after the file has changed. What is wrong there stays as it was, except that details are
    /// off for as long as the user may have meant them to be.
    pub fn reload(&self, folders: &Folders) -> Settings {
        let file = folders.settings_file();
        let text = read(&file).map_err(|error| format!("{error}."));
        let parse = |text: Option<String>| {
            reading::parse(&text.unwrap_or_default(), &self.valid, &file, &folders.home)
        };
        let is_provisional = text.is_err();
        text.and_then(parse).unwrap_or_else(|mistake| {
            let meanwhile = match self.valid.is_empty() {
                true => "No command runs and alerts show no details until that is mended.",
                false => {
                    "The last good settings stay in force, but alerts show no details until that is mended."
                }
            };
            let mut settings =
                Settings { mistakes: vec![mistake, meanwhile.to_owned()], is_provisional, ..self.clone() };
            settings.alerts.details = false;
            settings
        })
    }

    pub fn remote_named(&self, host: &Host) -> Option<&Remote> {
        self.remote.iter().find(|remote| remote.name == *host)
    }

    /// The usual folder of `provider`, then those that an environment has named, then the configured ones.
    /// Each is there once, by whichever links it is reached.
    pub fn roots(&self, provider: Provider, folders: &Folders) -> Vec<PathBuf> {
        let configured = self.roots.get(&provider).into_iter().flatten().cloned();
        let mut seen = BTreeSet::new();
        folders
            .roots(provider)
            .into_iter()
            .chain(configured)
            .filter(|root| seen.insert(resolve::real(root)))
            .collect()
    }
}

/// Sets one switch in the user's file, keeping its comments and layout. A running monitor notices.
pub fn set_switch(folders: &Folders, table: &str, key: &str, on: bool) -> Result<()> {
    let file = folders.settings_file();
    let mut document: DocumentMut = read(&file)?.as_deref().unwrap_or(TEMPLATE).parse()?;
    let table = document.entry(table).or_insert_with(toml_edit::table);
    let table = table.as_table_like_mut().context("the settings have a value where a table belongs")?;
    match table.get_mut(key).and_then(|item| item.as_value_mut()) {
        Some(value) => {
            let comments = value.decor().clone();
            *value = on.into();
            *value.decor_mut() = comments;
        }
        None => drop(table.insert(key, toml_edit::value(on))),
    }
    files::write_atomically(&file, document.to_string().as_bytes())
}

/// The settings file, written from the template if there is none yet.
pub fn ensure_file(folders: &Folders) -> Result<PathBuf> {
    let file = folders.settings_file();
    if !file.exists() && !file.is_symlink() {
        files::write_atomically(&file, TEMPLATE.as_bytes())?;
    }
    Ok(file)
}

fn read(file: &Path) -> Result<Option<String>> {
    let name = file.display();
    match files::read(file).map_err(|error| anyhow!("{name}: {error}"))? {
        None if file.is_symlink() => bail!("{name} is a link that leads nowhere"),
        bytes => bytes
            .map(String::from_utf8)
            .transpose()
            .map_err(|_| anyhow!("{name} is not text; save it as UTF-8")),
    }
}

#[cfg(test)]
mod tests;
