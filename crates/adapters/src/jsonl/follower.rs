//! Keeps a summary of a file up to date while reading as little of it as possible.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Object, Splitter};

const BUFFER: usize = 32 << 10;
const LONGEST_HEAD: u64 = 2 << 20;
/// The first stretch read at the end of a file. Each further one is four times as long.
const FIRST_TAIL: u64 = 32 << 10;
/// How far back to go for a firm footing, and how far for any.
const LONG_TAIL: u64 = 2 << 20;
const LONGEST_TAIL: u64 = 512 << 20;
/// These many bytes before the place reached tell whether it is still the same file.
const FINGERPRINT: u64 = 512;

/// A summary that is built by reading records in order.
pub(crate) trait Format: Clone {
    /// `written` is the file's time, for records that have none.
    fn read(&mut self, record: &Object, written: Timestamp) -> Result<(), Unknown>;

    /// Whether all that only the start of the file can tell has been read.
    fn has_head(&self) -> bool;

    /// Records are about to be skipped, so forget whatever they could change.
    fn skip_ahead(&mut self);

    fn footing(&self) -> Footing;
}

/// How well the records read since the skip stand for the whole file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Footing {
    None,
    /// The state is known, but not all that goes with it.
    Loose,
    Firm,
}

/// The type of a record that the format does not know.
pub(crate) struct Unknown(pub(crate) String);

/// Records that could not be used. A rising count is the sign that an agent has changed its format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub damaged: u64,
    pub unknown: BTreeMap<String, u64>,
}

#[derive(Clone)]
pub(crate) struct Follower<F> {
    pub(crate) summary: F,
    pub(crate) tally: Tally,
    blank: F,
    splitter: Splitter,
    offset: u64,
    fingerprint: Vec<u8>,
}

impl<F: Format> Follower<F> {
    pub(crate) fn new(blank: F) -> Self {
        let (tally, splitter) = Default::default();
        Follower { summary: blank.clone(), blank, tally, splitter, offset: 0, fingerprint: Vec::new() }
    }

    /// Reads what was appended, or starts again if the file was cut short or replaced.
    pub(crate) fn catch_up(&mut self, path: &Path) -> io::Result<()> {
        let (mut file, metadata) = super::open(path)?;
        let (length, written) =
            (metadata.len(), Timestamp::try_from(metadata.modified()?).unwrap_or_default());
        let is_same = self.offset > 0 && self.fingerprint == fingerprint(&mut file, self.offset)?;
        if is_same && length <= self.offset {
            return Ok(());
        }
        if is_same && length - self.offset <= LONG_TAIL {
            return self.read_until(&mut file, length, written, |_| false);
        }
        self.start_again(&mut file, length, written)?;
        self.fingerprint = fingerprint(&mut file, self.offset)?;
        Ok(())
    }

    fn start_again(&mut self, file: &mut File, length: u64, written: Timestamp) -> io::Result<()> {
        *self = Follower::new(self.blank.clone());
        self.read_until(file, length.min(LONGEST_HEAD), written, F::has_head)?;
        let mut tail = FIRST_TAIL;
        while self.offset + tail < length {
            let mut attempt = self.clone();
            attempt.skip_to_line_after(file, length - tail)?;
            attempt.read_until(file, length, written, |_| false)?;
            let far_enough = match attempt.summary.footing() {
                Footing::Firm => FIRST_TAIL,
                Footing::Loose => LONG_TAIL,
                Footing::None => LONGEST_TAIL,
            };
            if tail >= far_enough {
                *self = attempt;
                return Ok(());
            }
            tail *= 4;
        }
        self.read_until(file, length, written, |_| false)
    }

    fn skip_to_line_after(&mut self, file: &mut File, position: u64) -> io::Result<()> {
        self.summary.skip_ahead();
        self.splitter = Splitter::default();
        file.seek(SeekFrom::Start(position))?;
        self.offset = position + BufReader::new(file).skip_until(b'\n')? as u64;
        Ok(())
    }

    fn read_until(
        &mut self,
        file: &mut File,
        end: u64,
        written: Timestamp,
        is_done: fn(&F) -> bool,
    ) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.offset))?;
        let mut reader = BufReader::with_capacity(BUFFER, file.take(end.saturating_sub(self.offset)));
        let Follower { summary, tally, splitter, offset, fingerprint, .. } = self;
        while !is_done(summary) {
            let bytes = reader.fill_buf()?;
            if bytes.is_empty() {
                splitter.take_unterminated(|record| apply(summary, tally, Some(record), written));
                break;
            }
            let taken = splitter.take_line(bytes, |record| apply(summary, tally, record, written));
            fingerprint.extend(&bytes[taken.saturating_sub(FINGERPRINT as usize)..taken]);
            fingerprint.drain(..fingerprint.len().saturating_sub(FINGERPRINT as usize));
            reader.consume(taken);
            *offset += taken as u64;
        }
        Ok(())
    }
}

/// A record that crashes the format is set aside like a damaged one, and so never tried again.
fn apply(summary: &mut impl Format, tally: &mut Tally, record: Option<&Object>, written: Timestamp) {
    match record.map(|record| catch_unwind(AssertUnwindSafe(|| summary.read(record, written)))) {
        Some(Ok(Ok(()))) => {}
        Some(Ok(Err(Unknown(kind)))) => tally.count_unknown(&kind, 1),
        Some(Err(_)) | None => tally.damaged += 1,
    }
}

fn fingerprint(file: &mut File, end: u64) -> io::Result<Vec<u8>> {
    let length = end.min(FINGERPRINT);
    let mut bytes = Vec::with_capacity(length as usize);
    file.seek(SeekFrom::Start(end - length))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Tally {
    pub(crate) fn add(&mut self, other: &Tally) {
        self.damaged += other.damaged;
        other.unknown.iter().for_each(|(kind, &count)| self.count_unknown(kind, count));
    }

    /// The names end up in public reports, so only a few are kept, and only if they look like names.
    fn count_unknown(&mut self, kind: &str, count: u64) {
        let is_name =
            kind.len() <= 64 && kind.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b'-' | b'/'));
        let has_room = self.unknown.len() < 32 || self.unknown.contains_key(kind);
        let kind = if is_name && has_room && !kind.is_empty() { kind } else { "other" };
        *self.unknown.entry(kind.to_owned()).or_default() += count;
    }
}
