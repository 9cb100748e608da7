//! The title that Codex gives its terminal: `[ ! ] Action Required | thread | project` at a prompt, and
//! otherwise `thread | project`, behind a spinner while it works. A new thread has no name yet.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::panes::title_names;

const SEPARATOR: &str = " | ";
const PROMPT: &str = "] Action Required";
const SPINNER: RangeInclusive<char> = '\u{2800}'..='\u{28ff}';

pub(super) struct Title<'a>(pub(super) &'a str);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    Asking,
    Working,
}

impl Title<'_> {
    /// None if it shows neither, which proves nothing: users can choose what the title holds.
    pub(super) fn activity(&self) -> Option<Activity> {
        let first = self.0.split(SEPARATOR).next()?.trim();
        if first.starts_with('[') && first.ends_with(PROMPT) {
            return Some(Activity::Asking);
        }
        first.starts_with(|c| SPINNER.contains(&c)).then_some(Activity::Working)
    }

    pub(super) fn has_name(&self) -> bool {
        let words = self.0.split(SEPARATOR).filter(|part| part.contains(char::is_alphanumeric));
        words.count() > 1 + usize::from(self.activity() == Some(Activity::Asking))
    }

    pub(super) fn names(&self, thread: &str) -> bool {
        let Some((before, _)) = self.0.rsplit_once(SEPARATOR) else { return false };
        // A name can hold the separator itself.
        let whole = before.split_once(PROMPT).map_or(before, |(_, name)| name);
        title_names(before, thread) || title_names(&whole.replace('|', ""), &thread.replace('|', ""))
    }

    /// Whether its project is this folder, or one above it.
    pub(super) fn is_in(&self, folder: Option<&Path>) -> bool {
        let project = self.0.rsplit(SEPARATOR).next().unwrap_or_default();
        folder.is_some_and(|folder| folder.iter().any(|part| part == project))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_tells_its_thread_and_activity() {
        let cases = [
            ("[ ! ] Action Required | Deploy | EU and... | shop", Some(Activity::Asking), true),
            ("⠋ Deploy | EU and US | shop", Some(Activity::Working), true),
            ("[ . ] Action Required | Deploy | Asia | shop", Some(Activity::Asking), false),
            ("Action Required | shop", None, false),
        ];
        for (text, activity, is_named) in cases {
            assert_eq!(
                (Title(text).activity(), Title(text).names("Deploy | EU and US")),
                (activity, is_named)
            );
        }
    }
}
