//! What an agent asks or last said, made fit to show.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

const MOST_CHARS: usize = 200;

/// One plain line. It is the session's own text, so it must never be logged or stored.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Excerpt(Arc<str>);

impl Excerpt {
    /// From the start of a command, a question, a heading or an error. None if it is blank.
    pub fn of(text: &str) -> Option<Excerpt> {
        let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let line: String =
            words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(MOST_CHARS).collect();
        (!line.is_empty()).then(|| Excerpt(line.into()))
    }

    /// A call and what it acts on, as in "Bash: cargo test".
    pub fn of_call(tool: &str, subject: &str) -> Option<Excerpt> {
        Excerpt::of(&format!("{tool}: {}", Excerpt::of(subject)?.as_str()))
    }

    /// From a final answer, whose end says what comes next.
    pub fn of_answer(text: &str) -> Option<Excerpt> {
        text.lines().rev().find_map(Excerpt::of)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Leaves the text out, so that it cannot reach a log by accident.
impl fmt::Debug for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Excerpt(…)")
    }
}
