//! Reading JSON Lines files that grow, are huge, or are damaged.

mod follower;
mod format;
mod line;
mod object;
mod tally;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::mem;
use std::path::Path;

pub(crate) use self::follower::Follower;
pub(crate) use self::format::{Footing, Format, Unknown};
use self::line::Line;
pub(crate) use self::object::{Bulk, Object};
pub use self::tally::Tally;

/// The limit for files that hold a single object. Real ones stay under 1 MB.
const LARGEST_DOCUMENT: u64 = 16 << 20;

/// Cuts bytes into records, in whatever pieces they arrive.
#[derive(Debug, Clone, Default)]
struct Splitter {
    unfinished: Line,
}

impl Splitter {
    /// Takes bytes up to the end of the first line and returns their number. If the line is finished
    /// and not blank, calls `found` with each record in it, or with None if it holds none.
    fn take_line(&mut self, bytes: &[u8], bulk: Bulk, mut found: impl FnMut(Option<&Object>)) -> usize {
        self.take_text(bytes, |text, ending| match Object::parse_with(text, bulk) {
            Some(record) => found(Some(&record)),
            None if text.is_empty() => {}
            // A writer that was killed leaves its line unfinished, and the next one appends to that.
            None => {
                let ending = decode(ending);
                let records = [Object::at_start(text), Object::at_end(trim(&ending))];
                records.iter().flatten().for_each(|record| found(Some(record)));
                if records.iter().all(Option::is_none) {
                    found(None);
                }
            }
        })
    }

    /// The same, but calls `found` with the line's text, which may be abridged, and with its last bytes.
    fn take_text(&mut self, bytes: &[u8], found: impl FnOnce(&str, &[u8])) -> usize {
        let Some(end) = memchr::memchr(b'\n', bytes) else {
            self.unfinished.push(bytes);
            return bytes.len();
        };
        let mut line = mem::take(&mut self.unfinished);
        let (whole, ending) = if line.is_empty() {
            (&bytes[..end], &bytes[..end])
        } else {
            line.push(&bytes[..end]);
            (line.bytes(), line.ending())
        };
        found(trim(&decode(whole)), ending);
        end + 1
    }

    /// A last record that lacks only its line break counts as written.
    fn take_unterminated(&mut self, found: impl FnOnce(&Object)) {
        if self.unfinished.bytes().trim_ascii_end().ends_with(b"}")
            && Object::parse(trim(&decode(self.unfinished.bytes()))).as_ref().map(found).is_some()
        {
            self.unfinished = Line::default();
        }
    }
}

/// Reads a file that holds one object. Ok(None) if it holds none, as halfway through being rewritten.
pub(crate) fn read_document<T>(
    path: &Path,
    read: impl FnOnce(&Object) -> Option<T>,
) -> io::Result<Option<T>> {
    let mut bytes = Vec::with_capacity(1024);
    open(path)?.0.take(LARGEST_DOCUMENT).read_to_end(&mut bytes)?;
    Ok(Object::parse(trim(&decode(&bytes))).as_ref().and_then(read))
}

/// The text of a file's first bytes.
pub(crate) fn read_start(path: &Path, most: u64) -> io::Result<String> {
    text_of(open(path)?.0.take(most))
}

/// The text of a file's last bytes, and whether they are all that it has.
pub(crate) fn read_end(path: &Path, most: u64) -> io::Result<(String, bool)> {
    let (mut file, metadata) = open(path)?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(most)))?;
    Ok((text_of(file.take(most))?, metadata.len() <= most))
}

/// The object with which `text` begins, whatever follows.
pub(crate) fn object_at_start(text: &str) -> Option<Object<'_>> {
    Object::at_start(text)
}

fn text_of(mut source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(trim(&decode(&bytes)).to_owned())
}

/// Anything but a regular file counts as missing: opening a FIFO would wait for ever.
fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok((File::open(path)?, metadata)) } else { Err(io::ErrorKind::NotFound.into()) }
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is many times faster on valid text.
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ' || c == '\u{feff}')
}
