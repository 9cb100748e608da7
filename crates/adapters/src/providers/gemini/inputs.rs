//! A folder's `logs.json`: everything that was entered in a terminal there. It is ahead of the chats, and
//! it alone tells of slash commands.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use crate::ids::SessionId;
use crate::jsonl::{Object, object_at_start, read_end};
use crate::unreadable::unless_absent;

pub(super) const FILE: &str = "logs.json";
/// The file only grows, so no more than its end is read.
const TAIL: u64 = 128 << 10;
const MOST_KEPT: usize = 128;
/// From `/clear` to the start of the next chat.
const TIME_TO_CLEAR: Duration = Duration::from_secs(3);

/// The latest entries, oldest first.
#[derive(Debug, Default)]
pub(super) struct Inputs {
    entries: Vec<Input>,
    /// They are all that there are.
    is_whole: bool,
    /// The file could be read when it last changed.
    is_current: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Input {
    /// The first chat of the process in which it was entered, even after `/clear`.
    pub(super) under: SessionId,
    pub(super) at: Timestamp,
    pub(super) kind: Kind,
    text: Fingerprint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Or a line in shell mode.
    Prompt,
    Clear,
    /// The process turns to another chat.
    Switch,
    Quit,
    OtherCommand,
}

/// Tells whether two texts are the same, without keeping either.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    pub(super) fn of(text: &str) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        text.trim().hash(&mut hasher);
        Fingerprint(hasher.finish())
    }
}

impl Inputs {
    /// The file is rewritten in place, so what was known is kept unless its list has an end.
    pub(super) fn read(&mut self, path: &Path) -> io::Result<()> {
        self.is_current = false;
        match unless_absent(read_end(path, TAIL))? {
            Some((text, is_whole)) if text.ends_with(']') => {
                // Within a string these quotes would be escaped.
                let keys = text.rmatch_indices(r#""sessionId""#).take(MOST_KEPT);
                let objects = keys.filter_map(|(at, _)| object_at_start(&text[text[..at].rfind('{')?..]));
                self.entries = objects.filter_map(|entry| Input::of(&entry)).collect();
                self.entries.reverse();
                self.is_whole = is_whole && self.entries.len() < MOST_KEPT;
            }
            Some(_) => {}
            None => self.is_whole = self.entries.is_empty(),
        }
        self.is_current = true;
        Ok(())
    }

    /// The id of a chat that has lost its header. Its file's name holds the start.
    pub(super) fn id_starting(&self, start: &str) -> Option<&SessionId> {
        self.entries.iter().map(|entry| &entry.under).rfind(|id| id.as_str().starts_with(start))
    }

    /// If `/clear` made the chat that was opened then: the id under which its inputs are entered.
    pub(super) fn cleared_at(&self, opened: Timestamp) -> Option<&SessionId> {
        let is_then = |entry: &&Input| {
            entry.at.duration_until(opened).try_into().is_ok_and(|gap: Duration| gap < TIME_TO_CLEAR)
        };
        self.entries.iter().filter(|entry| entry.kind == Kind::Clear).rfind(is_then).map(|entry| &entry.under)
    }

    /// The last input to a chat after its last message, up to the one with which its process left it.
    pub(super) fn last(&self, under: &SessionId, after: Timestamp) -> Option<&Input> {
        let mut later = self.entries.iter().filter(|entry| entry.under == *under && entry.at > after);
        let leaving = later.clone().find(|entry| matches!(entry.kind, Kind::Clear | Kind::Switch));
        leaving.or_else(|| later.next_back())
    }

    /// Whether a prompt is known not to have been typed in a terminal.
    pub(super) fn lacks(&self, under: &SessionId, (at, text): (Timestamp, Fingerprint)) -> bool {
        let reaches_back = self.is_whole || self.entries.first().is_some_and(|oldest| oldest.at < at);
        self.is_current
            && reaches_back
            && !self.entries.iter().any(|entry| entry.under == *under || entry.text == text)
    }
}

impl Input {
    fn of(entry: &Object) -> Option<Input> {
        let text = entry.text("message")?;
        let kind = match text.split_whitespace().next()? {
            "/clear" | "/new" => Kind::Clear,
            "/resume" | "/chat" => Kind::Switch,
            "/quit" | "/exit" => Kind::Quit,
            command if command.starts_with('/') => Kind::OtherCommand,
            _ => Kind::Prompt,
        };
        Some(Input {
            under: entry.get("sessionId")?,
            at: entry.time("timestamp")?,
            kind,
            text: Fingerprint::of(&text),
        })
    }
}
