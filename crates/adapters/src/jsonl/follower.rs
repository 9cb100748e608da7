//! Keeps a summary of a file up to date while reading as little of it as possible.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use jiff::Timestamp;

use super::{Footing, Format, Object, Splitter, Tally, Unknown};

const BUFFER: u64 = 32 << 10;
const LONGEST_HEAD: u64 = 2 << 20;
/// The first stretch read at the end of a file. Each further one is four times as long.
const FIRST_TAIL: u64 = 32 << 10;
/// How far back to go for a firm footing, and how far for any.
const LONG_TAIL: u64 = 2 << 20;
const LONGEST_TAIL: u64 = 512 << 20;
/// These many bytes before the place reached tell whether it is still the same file.
const FINGERPRINT: usize = 512;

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
        let (file, metadata) = super::open(path)?;
        let (length, written) =
            (metadata.len(), Timestamp::try_from(metadata.modified()?).unwrap_or_default());
        if !self.fingerprint.is_empty() && length <= self.offset + LONG_TAIL {
            let (size, mut before) = (self.fingerprint.len() as u64, Vec::with_capacity(FINGERPRINT));
            let mut rest = stretch(&file, self.offset - size..length.max(self.offset))?;
            (&mut rest).take(size).read_to_end(&mut before)?;
            if before == self.fingerprint {
                return self.read_until(rest, written, |_| false);
            }
        }
        self.start_again(&file, length, written)
    }

    /// How far the file has been read.
    pub(crate) fn length(&self) -> u64 {
        self.offset
    }

    fn start_again(&mut self, file: &File, length: u64, written: Timestamp) -> io::Result<()> {
        *self = Follower::new(self.blank.clone());
        self.read_until(stretch(file, 0..length.min(LONGEST_HEAD))?, written, F::has_head)?;
        let mut tail = FIRST_TAIL;
        while self.offset + tail < length {
            let (mut attempt, mut rest) = (self.clone(), stretch(file, length - tail..length)?);
            attempt.skip_to(length - tail + rest.skip_until(b'\n')? as u64);
            attempt.read_until(rest, written, |_| false)?;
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
        self.read_until(stretch(file, self.offset..length)?, written, |_| false)
    }

    fn skip_to(&mut self, offset: u64) {
        self.summary.skip_ahead();
        (self.splitter, self.offset, self.fingerprint) = (Splitter::default(), offset, Vec::new());
    }

    fn read_until(
        &mut self,
        mut reader: impl BufRead,
        written: Timestamp,
        is_done: fn(&F) -> bool,
    ) -> io::Result<()> {
        let Follower { summary, tally, splitter, offset, fingerprint, .. } = self;
        while !is_done(summary) {
            let bytes = reader.fill_buf()?;
            if bytes.is_empty() {
                splitter.take_unterminated(|record| apply(summary, tally, Some(record), written));
                break;
            }
            let taken = match F::READ_TEXT {
                Some(read) => splitter.take_text(bytes, |line, _| read(summary, line)),
                None => splitter.take_line(bytes, F::BULK, |record| apply(summary, tally, record, written)),
            };
            fingerprint.extend(&bytes[taken.saturating_sub(FINGERPRINT)..taken]);
            fingerprint.drain(..fingerprint.len().saturating_sub(FINGERPRINT));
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

fn stretch(mut file: &File, range: Range<u64>) -> io::Result<impl BufRead> {
    file.seek(SeekFrom::Start(range.start))?;
    let length = range.end - range.start;
    Ok(BufReader::with_capacity(length.min(BUFFER) as usize, file.take(length)))
}
