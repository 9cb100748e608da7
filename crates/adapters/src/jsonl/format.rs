//! What a provider implements to have a file followed.

use jiff::Timestamp;

use super::{Bulk, Object};

/// A summary that is built by reading records in order.
pub(crate) trait Format: Clone {
    const BULK: Bulk = &[];

    /// For a file of plain text: takes each line, in place of [`Format::read`].
    const READ_TEXT: Option<fn(&mut Self, &str)> = None;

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
