//! From the file's text to settings. A mistake costs only the key that it is in.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use toml_edit::{Document, Item};

use super::{Settings, resolve};

/// What the user wrote, as tables of keys.
pub(super) type Tables = Map<String, Value>;

/// One key of a table, or one `[[remote]]`.
struct Entry<'a> {
    table: &'a str,
    place: Place<'a>,
    value: &'a Value,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Key(&'a str),
    Element(usize),
    /// Of a table with no keys.
    Heading,
    /// The value stands where a table belongs.
    Whole,
}

/// Fails only if the text is not TOML. A table that has a mistake keeps the keys that it had in `before` and
/// now lacks, since one of them may be what was misspelt.
pub(super) fn parse(text: &str, before: &Tables, file: &Path, home: &Path) -> Result<Settings, String> {
    // The parser keeps CRLF in a string of several lines, where a shell takes the CR for part of a word.
    let text = &text.replace("\r\n", "\n");
    // Only the line's number: the line itself can hold a token, and this reaches the log.
    let mistake = |span: Option<Range<usize>>, message: &str| {
        let above = text.bytes().take(span.map_or(0, |span| span.start)).filter(|&byte| byte == b'\n');
        format!("{}: line {}: {}.", file.display(), 1 + above.count(), message.trim_end_matches('.'))
    };
    let document = Document::parse(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        mistake(error.span(), error.message()) + look_alike_near(start, text).unwrap_or_default()
    })?;
    let written: Tables =
        toml_edit::de::from_str(text).map_err(|error| mistake(error.span(), error.message()))?;

    let (mut valid, mut wrong, mut mistakes) = (Tables::new(), Vec::new(), Vec::new());
    for entry in written.iter().flat_map(|(table, value)| entries(table, value)) {
        if let Err(error) = entry.add_if_valid(&mut valid) {
            mistakes.push(mistake(entry.span(document.as_item()), &error.to_string()));
            wrong.push(entry);
        }
    }
    for entry in before.iter().flat_map(|(table, value)| entries(table, value)) {
        if wrong.iter().any(|wrong| wrong.table == entry.table) {
            entry.add_if_valid(&mut valid).ok();
        }
    }
    let mut settings = build(&valid).map_err(|error| mistake(None, &error.to_string()))?;
    if settings.alerts.details && wrong.iter().any(Entry::may_guard_privacy) {
        settings.alerts.details = false;
        mistakes.push("Alerts show no details until that is mended.".to_owned());
    }
    resolve_paths(&mut settings, home);
    let is_provisional = settings.sessions.ignore.iter().any(|folder| !folder.exists());
    Ok(Settings { mistakes, is_provisional, valid, ..settings })
}

/// Text that is pasted from a page or a word processor can look right and not be.
fn look_alike_near(place: usize, text: &str) -> Option<&'static str> {
    let line_start = text.get(..place)?.rfind('\n').map_or(0, |end| end + 1);
    text[line_start..].lines().next()?.chars().find_map(|letter| match letter {
        '‘' | '’' | '“' | '”' => {
            Some(" The line has curly quotes, and TOML takes only straight ones.")
        }
        _ if letter.is_whitespace() && !letter.is_ascii() => {
            Some(" The line has a space that is not a plain one.")
        }
        _ => None,
    })
}

fn entries<'a>(table: &'a str, value: &'a Value) -> Vec<Entry<'a>> {
    let entry = |place, value| Entry { table, place, value };
    match value {
        Value::Object(keys) if keys.is_empty() && table != "remote" => vec![entry(Place::Heading, value)],
        Value::Object(keys) if table != "remote" => {
            keys.iter().map(|(key, value)| entry(Place::Key(key), value)).collect()
        }
        Value::Array(elements) if table == "remote" => {
            elements.iter().enumerate().map(|(index, value)| entry(Place::Element(index), value)).collect()
        }
        _ => vec![entry(Place::Whole, value)],
    }
}

fn build(tables: &Tables) -> serde_json::Result<Settings> {
    Settings::deserialize(tables)
}

impl Entry<'_> {
    /// What `valid` already has for this key, or under this remote's name, stays.
    fn add_if_valid(&self, valid: &mut Tables) -> anyhow::Result<()> {
        let alone = match self.place {
            Place::Key(key) => json!({ key: self.value }),
            Place::Element(_) => json!([self.value]),
            Place::Heading => {
                return Ok(build(&Tables::from_iter([(self.table.to_owned(), json!({}))])).map(drop)?);
            }
            Place::Whole if self.table == "remote" => anyhow::bail!("a remote's heading is `[[remote]]`"),
            Place::Whole => anyhow::bail!("`{}` is not in a table, such as `[alerts]`", self.table),
        };
        build(&Tables::from_iter([(self.table.to_owned(), alone.clone())]))?;
        match (valid.get_mut(self.table), self.place) {
            (Some(Value::Object(keys)), Place::Key(key)) => {
                keys.entry(key).or_insert(self.value.clone());
            }
            (Some(Value::Array(remotes)), _) => {
                let name = &self.value["name"];
                anyhow::ensure!(
                    remotes.iter().all(|other| other["name"] != *name),
                    "two remotes are named {name}"
                );
                remotes.push(self.value.clone());
            }
            _ => drop(valid.insert(self.table.to_owned(), alone)),
        }
        Ok(())
    }

    fn span(&self, document: &Item) -> Option<Range<usize>> {
        let (heading, table) = document.as_table()?.get_key_value(self.table)?;
        let span = match self.place {
            Place::Key(key) => table.as_table_like()?.key(key)?.span(),
            Place::Element(index) => table.get(index)?.span(),
            Place::Heading | Place::Whole => None,
        };
        span.or(heading.span())
    }

    /// Whether this may have been meant to keep sessions out of alerts. `details` is the only switch in
    /// `[alerts]`, so any `false` there counts.
    fn may_guard_privacy(&self) -> bool {
        let key = if let Place::Key(key) = self.place { key } else { self.table };
        matches!(key, "details" | "ignore")
            || (self.table == "alerts" && *self.value == false)
            || (self.table == "sessions" && self.value.is_array())
    }
}

fn resolve_paths(settings: &mut Settings, home: &Path) {
    for path in settings.roots.values_mut().flatten().chain(&mut settings.sessions.ignore) {
        *path = resolve::in_home(path, home);
    }
    // Agents record the real path of their folder.
    let ignore = &mut settings.sessions.ignore;
    let real: Vec<PathBuf> =
        ignore.iter().map(|path| resolve::real(path)).filter(|real| !ignore.contains(real)).collect();
    ignore.extend(real);

    let commands = &mut settings.commands;
    for command in [&mut commands.on_alert, &mut commands.on_retract].into_iter().flatten() {
        resolve::local_command(command.words_to_resolve(), home);
    }
    resolve::local_command(&mut commands.terminal, home);
    for remote in &mut settings.remote {
        resolve::program(remote.command.words_to_resolve(), home);
        resolve::program(&mut remote.attach, home);
    }
}
