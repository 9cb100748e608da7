//! `log/opencode.log`, to which every process appends about once a second. For version 1 it is the only
//! record of a prompt for permission, and of which process works on which session.

use std::path::PathBuf;
use std::{io, mem};

use jiff::Timestamp;

use crate::ids::{Mark, SessionId};
use crate::jsonl::{Follower, Footing, Format, Object, Unknown};
use crate::unreadable::unless_absent;

/// Names one process in the log.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run(String);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Line {
    pub(super) at: Timestamp,
    pub(super) run: Run,
    pub(super) news: News,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum News {
    Starts { folder: String },
    WorksOn(SessionId),
    Asks(Request),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Request {
    pub(super) id: Mark,
    pub(super) permission: String,
    /// The commands, paths or addresses that it is about.
    pub(super) patterns: Vec<String>,
}

pub(super) struct Log {
    pub(super) path: PathBuf,
    follower: Follower<Unread>,
}

/// The lines that matter, until they are passed on.
#[derive(Clone, Default)]
struct Unread(Vec<Line>);

impl Log {
    pub(super) fn new(path: PathBuf) -> Log {
        Log { path, follower: Follower::new(Unread::default()) }
    }

    /// The lines that matter, of those that were appended.
    pub(super) fn catch_up(&mut self) -> io::Result<Vec<Line>> {
        if unless_absent(self.path.metadata())?.is_some_and(|file| file.len() != self.follower.length()) {
            unless_absent(self.follower.catch_up(&self.path))?;
        }
        Ok(mem::take(&mut self.follower.summary.0))
    }
}

impl Format for Unread {
    const READ_TEXT: Option<fn(&mut Self, &str)> = Some(|unread, line| unread.0.extend(Line::parse(line)));

    fn read(&mut self, _: &Object, _: Timestamp) -> Result<(), Unknown> {
        Ok(())
    }

    fn has_head(&self) -> bool {
        true
    }

    fn skip_ahead(&mut self) {}

    /// No line tells that all the runs which are alive have been met.
    fn footing(&self) -> Footing {
        Footing::Loose
    }
}

impl Line {
    /// Commands and addresses are logged too, so only whole fields are compared.
    fn parse(line: &str) -> Option<Line> {
        let field = |wanted| fields(line).find(|(name, _)| *name == wanted).map(|(_, value)| value);
        let news = match &*field("message")? {
            "creating instance" => News::Starts { folder: field("directory")? },
            "loop" => News::WorksOn(SessionId::new(field("session.id")?)),
            // A question has no permission, and the database shows it.
            "asking" => News::Asks(Request {
                id: Mark::new(field("id")?),
                permission: field("permission")?,
                patterns: field("patterns")
                    .and_then(|list| serde_json::from_str(&list).ok())
                    .unwrap_or_default(),
            }),
            _ => return None,
        };
        Some(Line { at: field("timestamp")?.parse().ok()?, run: Run(field("run")?), news })
    }
}

/// `name=value` pairs, in which a quoted value is a JSON string.
fn fields(mut rest: &str) -> impl Iterator<Item = (&str, String)> {
    std::iter::from_fn(move || {
        let (name, after) = rest.trim_start().split_once('=')?;
        let (value, length) = if after.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(after).into_iter();
            (strings.next()?.ok()?, strings.byte_offset())
        } else {
            let word = after.split(char::is_whitespace).next()?;
            (word.to_owned(), word.len())
        };
        rest = &after[length..];
        Some((name, value))
    })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    const START: &str = "timestamp=2027-01-05T04:45:05.963Z level=INFO run=r1";

    #[test]
    fn a_line_counts_by_its_fields_and_not_by_what_it_quotes() {
        let news = |rest| Line::parse(&format!("{START} {rest}\r\n")).map(|line| line.news);
        let request = Request {
            id: Mark::new("per_1"),
            permission: "bash".into(),
            patterns: vec!["rm \"a b\"".into()],
        };
        for (rest, expected) in [
            (
                r#"message=asking id=per_1 permission=bash patterns="[\"rm \\\"a b\\\"\"]""#,
                Some(News::Asks(request)),
            ),
            (r#"message="creating instance" directory="/a b""#, Some(News::Starts { folder: "/a b".into() })),
            ("message=loop session.id=ses_1 step=0", Some(News::WorksOn(SessionId::new("ses_1")))),
            ("message=asking id=que_1 questions=1", None),
            (r#"pattern="echo message=asking id=per_1 permission=bash" message=evaluated"#, None),
            (r#"message="creating instance" directory="/cut"#, None),
        ] {
            assert_eq!(news(rest), expected, "{rest}");
        }
    }

    #[test]
    fn each_line_is_read_once_however_it_arrives() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut log = Log::new(file.path().into());
        let mut count = || log.catch_up().unwrap().len();
        write!(file, "{START} message=loop session.id=a\n{START} message=loop sess").unwrap();
        assert_eq!(count(), 1);
        writeln!(file, "ion.id=b\n{START} message=loop session.id=c filler={}", "x".repeat(100_000)).unwrap();
        assert_eq!((count(), count()), (2, 0));
        std::fs::write(file.path(), format!("{START} message=loop session.id=d\n")).unwrap();
        assert_eq!(count(), 1, "a log that was cut short is read again");
        std::fs::write(file.path(), format!("{START} message=loop session.id=e\n").repeat(2)).unwrap();
        assert_eq!(count(), 2, "and so is one that was replaced by a longer one");
    }

    #[cfg(unix)]
    #[test]
    fn a_log_that_could_not_be_read_goes_on_from_the_same_place() {
        let folder = tempfile::tempdir().unwrap();
        let [path, aside] = ["log", "aside"].map(|name| folder.path().join(name));
        let (mut log, line) = (Log::new(path.clone()), format!("{START} message=loop session.id=a\n"));
        std::fs::write(&path, &line).unwrap();
        assert_eq!(log.catch_up().unwrap().len(), 1);
        std::fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink(&path, &path).unwrap();
        assert!(log.catch_up().is_err());
        std::fs::write(&aside, line.repeat(3)).unwrap();
        std::fs::rename(aside, path).unwrap();
        assert_eq!(log.catch_up().unwrap().len(), 2);
    }
}
