//! What an agent asks or last said, made fit to show.

mod answer;
mod questions;
mod secrets;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const LINE_CHARS: usize = 200;
/// How much of a text is looked at and kept, so that a huge one costs no more than a screenful.
const PASSAGE_BYTES: usize = 3000;

/// The session's own text, with secrets masked. It must never be logged or stored.
///
/// In JSON it is only its line.
#[derive(Clone, PartialEq, Eq)]
pub struct Excerpt {
    line: Arc<str>,
    passage: Arc<str>,
}

impl Excerpt {
    /// From the start of a command, a question, a heading or an error. None if it is blank.
    pub fn of(text: &str) -> Option<Excerpt> {
        let passage = opening(text);
        Excerpt::new(&passage, &passage)
    }

    /// A call and what it acts on, as in "Bash: cargo test".
    pub fn of_call(tool: &str, subject: &str) -> Option<Excerpt> {
        let subject = Some(opening(subject)).filter(|subject| !subject.is_empty())?;
        let passage = format!("{}: {subject}", opening(tool));
        Excerpt::new(&passage, &passage)
    }

    /// From a plan in Markdown, whose first line names it.
    pub fn of_plan(text: &str) -> Option<Excerpt> {
        let passage = opening(text);
        Excerpt::new(&answer::unmarked(passage.lines().next()?), &passage)
    }

    /// From a final answer in Markdown: its end, or its start if that says more.
    pub fn of_answer(text: &str) -> Option<Excerpt> {
        let passage = ending(text);
        let line = answer::conclusion(&passage).unwrap_or_else(|| answer::lead(&opening(text)));
        Excerpt::new(&line, &passage)
    }

    /// The same line with another passage, such as a question with its choices.
    pub fn with_passage(self, text: &str) -> Excerpt {
        Excerpt { passage: opening(text).into(), ..self }
    }

    /// One plain line of at most 200 characters.
    pub fn as_str(&self) -> &str {
        &self.line
    }

    /// Up to a screenful of the text from which the line was taken, in plain lines.
    pub fn passage(&self) -> &str {
        &self.passage
    }

    fn new(line: &str, passage: &str) -> Option<Excerpt> {
        let mut line = one_line(line);
        if line.chars().count() > LINE_CHARS {
            line = line.chars().take(LINE_CHARS - 1).chain(['…']).collect();
        }
        (!line.is_empty()).then(|| Excerpt { line: line.into(), passage: passage.into() })
    }
}

/// Whether a character could steer a terminal, reorder the text around it, or hide in it.
pub fn is_unprintable(c: char) -> bool {
    let is_invisible = matches!(c, '\u{200b}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
    c.is_control() || is_invisible || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

// A word that is cut in two is left out of both of these, since half a secret is not recognised.

fn opening(text: &str) -> String {
    let text = text.trim_start();
    if text.len() <= PASSAGE_BYTES {
        return safe(text);
    }
    let part = &text[..text.floor_char_boundary(PASSAGE_BYTES)];
    let whole_words = part.rsplit_once(char::is_whitespace).filter(|(_, cut)| cut.len() < LINE_CHARS);
    safe(whole_words.map_or(part, |(words, _)| words)) + "…"
}

fn ending(text: &str) -> String {
    let text = text.trim_end();
    if text.len() <= PASSAGE_BYTES {
        return safe(text);
    }
    let part = &text[text.ceil_char_boundary(text.len() - PASSAGE_BYTES)..];
    let whole_words = part.split_once(char::is_whitespace).filter(|(cut, _)| cut.len() < LINE_CHARS);
    format!("…{}", safe(whole_words.map_or(part, |(_, words)| words)))
}

fn safe(text: &str) -> String {
    let printable = text.replace("\r\n", "\n").replace(|c| c != '\n' && is_unprintable(c), " ");
    secrets::mask(printable.trim())
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Serialize for Excerpt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.line)
    }
}

/// Another machine may send anything, so its text is made safe afresh.
impl<'de> Deserialize<'de> for Excerpt {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let blank = || Excerpt { line: "…".into(), passage: "…".into() };
        Ok(Excerpt::of(&String::deserialize(deserializer)?).unwrap_or_else(blank))
    }
}

/// Leaves the text out, so that it cannot reach a log by accident.
impl fmt::Debug for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Excerpt(…)")
    }
}
