//! `config.toml`. No file is needed, and every key has a default.

mod command;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use adapters::Provider;
use aggregator::{Ageing, Host, Visibility};
use anyhow::{Context, Result, anyhow, ensure};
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
    pub roots: BTreeMap<Provider, Vec<PathBuf>>,
    pub sessions: Visibility,
    pub alerts: notifier::Policy,
    pub desktop: Desktop,
    pub terminal: Terminal,
    pub commands: Commands,
    pub ageing: Ageing,
    pub watch: watcher::Timing,
    pub remote: Vec<Remote>,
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
    pub fn load(folders: &Folders) -> Result<Settings> {
        let file = folders.settings_file();
        let settings =
            read(&file)?.map_or(Ok(Settings::default()), |text| Settings::parse(&text, &folders.home));
        settings.map_err(|mistake| anyhow!("{}: {mistake}", file.display()))
    }

    fn parse(text: &str, home: &Path) -> Result<Settings> {
        let mut settings: Settings = toml_edit::de::from_str(text).map_err(|mistake| {
            // Only the line's number: the line itself can hold a token, and this reaches the log.
            let before = mistake.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(before).filter(|&byte| byte == b'\n').count();
            anyhow!("line {line}: {}", mistake.message())
        })?;
        for path in settings.roots.values_mut().flatten().chain(&mut settings.sessions.ignore) {
            *path = home.join(path.strip_prefix("~").unwrap_or(path));
        }
        for (index, remote) in settings.remote.iter().enumerate() {
            let is_first = settings.remote[..index].iter().all(|earlier| earlier.name != remote.name);
            ensure!(is_first, "two remotes are named `{}`", remote.name);
        }
        Ok(settings)
    }

    pub fn remote_named(&self, host: &Host) -> Option<&Remote> {
        self.remote.iter().find(|remote| remote.name == *host)
    }

    /// The usual folder of `provider`, then the configured ones, each once.
    pub fn roots(&self, provider: Provider, folders: &Folders) -> Vec<PathBuf> {
        let mut roots = vec![folders.root(provider)];
        let resolved = |root: &PathBuf| root.canonicalize().unwrap_or_else(|_| root.clone());
        for root in self.roots.get(&provider).into_iter().flatten() {
            if roots.iter().all(|known| resolved(known) != resolved(root)) {
                roots.push(root.clone());
            }
        }
        roots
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
    if !file.exists() {
        files::write_atomically(&file, TEMPLATE.as_bytes())?;
    }
    Ok(file)
}

fn read(file: &Path) -> Result<Option<String>> {
    match fs::read_to_string(file) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(anyhow!("{}: {error}", file.display())),
    }
}

#[cfg(test)]
mod tests;
