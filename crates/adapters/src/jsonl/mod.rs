//! Reading JSON Lines files that grow, are huge, or are damaged.

mod follower;
mod line;
mod object;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::mem;
use std::path::Path;

pub use self::follower::Tally;
pub(crate) use self::follower::{Follower, Footing, Format, Unknown};
use self::line::Line;
pub(crate) use self::object::Object;

/// The limit for files that hold a single object. Real ones stay under 1 MB.
const LARGEST_DOCUMENT: u64 = 16 << 20;
/// How many places in a damaged line are tried as the start of a whole record.
const RECOVERY_ATTEMPTS: usize = 32;

/// Cuts bytes into records, in whatever pieces they arrive.
#[derive(Debug, Clone, Default)]
struct Splitter {
    unfinished: Line,
}

impl Splitter {
    /// Takes bytes up to the end of the first line and returns their number. If the line is finished
    /// and not blank, calls `found` with its record, or with None if it is damaged.
    fn take_line(&mut self, bytes: &[u8], found: impl FnOnce(Option<&Object>)) -> usize {
        let Some(end) = memchr::memchr(b'\n', bytes) else {
            self.unfinished.push(bytes);
            return bytes.len();
        };
        let mut line = mem::take(&mut self.unfinished);
        let text = if line.is_empty() {
            decode(&bytes[..end])
        } else {
            line.push(&bytes[..end]);
            decode(line.bytes())
        };
        let text = trim(&text);
        if !text.is_empty() {
            // A writer that was killed leaves half a record, and the next one appends to that line.
            let mut starts = text.match_indices("{\"").take(RECOVERY_ATTEMPTS);
            found(
                Object::parse(text)
                    .or_else(|| starts.find_map(|(at, _)| Object::parse(&text[at..])))
                    .as_ref(),
            );
        }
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

/// Anything but a regular file counts as missing: opening a FIFO would wait for ever.
fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok((File::open(path)?, metadata)) } else { Err(io::ErrorKind::NotFound.into()) }
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is several times faster on valid text.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ' || c == '\u{feff}')
}
