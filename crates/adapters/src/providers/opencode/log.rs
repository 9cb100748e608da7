//! `log/opencode.log`, to which every process appends about once a second. For version 1 it is the only
//! record of a prompt for permission, and of which process works on which session.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use jiff::Timestamp;

use crate::ids::{Mark, SessionId};

/// How much of a long log is read. It holds some hundreds of calls to the model.
const LONGEST_TAIL: u64 = 2 << 20;
/// The fields that matter come first in a line.
const LONGEST_LINE: u64 = 16 << 10;

/// Names one process in the log.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run(String);

#[derive(Debug, PartialEq)]
pub(super) struct Line {
    pub(super) at: Timestamp,
    pub(super) run: Run,
    pub(super) news: News,
}

#[derive(Debug, PartialEq)]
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
    /// The end of the last whole line that was read.
    offset: u64,
}

impl Log {
    pub(super) fn new(path: PathBuf) -> Log {
        Log { path, offset: 0 }
    }

    /// Calls `found` with each line that matters, of those that were appended.
    pub(super) fn catch_up(&mut self, mut found: impl FnMut(Line)) -> io::Result<()> {
        let length = self.path.metadata().ok().filter(|file| file.is_file()).map_or(0, |file| file.len());
        if length == self.offset {
            return Ok(());
        }
        let known = if length < self.offset { 0 } else { self.offset };
        self.offset = known.max(length.saturating_sub(LONGEST_TAIL));
        let mut file = BufReader::new(File::open(&self.path)?);
        file.seek(SeekFrom::Start(self.offset))?;
        let mut line = Vec::new();
        while (&mut file).take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            let is_whole = line.ends_with(b"\n");
            if !is_whole && (line.len() as u64) < LONGEST_LINE {
                break;
            }
            self.offset += (line.len() + if is_whole { 0 } else { file.skip_until(b'\n')? }) as u64;
            Line::parse(&String::from_utf8_lossy(&line)).map(&mut found);
            line.clear();
        }
        Ok(())
    }
}

impl Line {
    /// Commands and addresses are logged too, so only whole fields are compared.
    fn parse(line: &str) -> Option<Line> {
        let line = line.trim_start_matches('\u{feff}');
        let field = |wanted| fields(line).find(|(name, _)| *name == wanted).map(|(_, value)| value);
        let news = match &*field("message")? {
            "creating instance" => News::Starts { folder: field("directory")? },
            "loop" => News::WorksOn(SessionId::new(field("session.id")?)),
            // A question has no permission, and the database shows it.
            "asking" => News::Asks(Request {
                id: Mark::new(field("id")?),
                permission: field("permission")?,
                patterns: field("patterns").and_then(|list| serde_json::from_str(&list).ok()).unwrap_or_default(),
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
        let request = Request { id: Mark::new("per_1"), permission: "bash".into(), patterns: vec!["rm \"a b\"".into()] };
        for (rest, expected) in [
            (r#"message=asking id=per_1 permission=bash patterns="[\"rm \\\"a b\\\"\"]""#, Some(News::Asks(request))),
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
        let mut count = || {
            let mut lines = 0;
            log.catch_up(|_| lines += 1).unwrap();
            lines
        };
        write!(file, "{START} message=loop session.id=a\n{START} message=loop sess").unwrap();
        assert_eq!(count(), 1);
        writeln!(file, "ion.id=b\n{START} message=loop session.id=c filler={}", "x".repeat(100_000)).unwrap();
        assert_eq!((count(), count()), (2, 0));
        std::fs::write(file.path(), format!("{START} message=loop session.id=d\n")).unwrap();
        assert_eq!(count(), 1, "a log that was cut short is read again");
    }
}
