//! One line of JSON, held in bounded memory however long it is.
//!
//! A long line is abridged as it arrives: strings lose their middles and crowded containers their later
//! items, but it stays valid JSON with its outer fields. So a completion inside 30 MB is still read.

use std::mem;

/// Lines up to this length are kept as they are.
const VERBATIM: usize = 128 << 10;
/// Once this much of an abridged line is kept, only its outline is.
const CROWDED: usize = 64 << 10;
const STRING: usize = 8 << 10;
/// The end of a long string is kept too, since that is where an answer says what comes next.
const STRING_END: usize = 4 << 10;
const STRING_WHEN_CROWDED: usize = 256;
/// The objects that keep all their fields: a record, and its `message` or `payload`.
const OUTLINE_DEPTH: usize = 2;
/// More than any of those has, unless it is a table of data.
const OUTLINE_FIELDS: usize = 100;
const DEEPEST: usize = 32;
/// This much of an abridged line's end is kept as it is too, since another record may start there.
const ENDING: usize = 64 << 10;

#[derive(Debug, Clone, Default)]
pub(super) struct Line {
    bytes: Vec<u8>,
    abridger: Option<Abridger>,
    ending: Vec<u8>,
}

impl Line {
    pub(super) fn push(&mut self, piece: &[u8]) {
        if self.abridger.is_none() && self.bytes.len() + piece.len() > VERBATIM {
            let start = mem::take(&mut self.bytes);
            self.abridger.insert(Abridger::default()).feed(&start, &mut self.bytes);
            self.ending = start;
        }
        let Some(abridger) = &mut self.abridger else { return self.bytes.extend_from_slice(piece) };
        abridger.feed(piece, &mut self.bytes);
        self.ending.extend_from_slice(piece);
        self.ending.drain(..self.ending.len().saturating_sub(ENDING));
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The last bytes, unabridged.
    pub(super) fn ending(&self) -> &[u8] {
        if self.abridger.is_some() { &self.ending } else { &self.bytes }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.abridger.is_none()
    }
}

#[derive(Debug, Clone, Default)]
struct Abridger {
    /// For each container that is being kept, how many more items it may have once the line is crowded.
    open: Vec<usize>,
    /// Set while the rest of the innermost container is dropped: how many more are open inside it.
    dropping: Option<usize>,
    string: Option<InString>,
    /// The last of what the present string has had no room for.
    overflow: Vec<u8>,
}

#[derive(Debug, Clone, Copy)]
struct InString {
    /// How many more bytes to keep.
    room: usize,
    /// A string is never cut inside an escape.
    escape: Escape,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Escape {
    Outside,
    Begun { is_kept: bool },
    HexDigits(u8),
}

impl Abridger {
    fn feed(&mut self, mut input: &[u8], output: &mut Vec<u8>) {
        loop {
            if matches!(self.string, Some(InString { room: 0, escape: Escape::Outside })) {
                let (plain, rest) =
                    input.split_at(memchr::memchr2(b'"', b'\\', input).unwrap_or(input.len()));
                self.overflow(plain);
                input = rest;
            }
            let Some((&byte, rest)) = input.split_first() else { return };
            input = rest;
            let was_in_string = self.string.is_some();
            let is_kept = match self.string {
                Some(string) => self.within_string(string, byte),
                None => self.between_strings(byte, output.len() > CROWDED),
            };
            match self.string {
                Some(_) if was_in_string && !is_kept => self.overflow(&[byte]),
                None if was_in_string => self.end_string(is_kept, output),
                _ => {}
            }
            if is_kept && output.len() < 2 * VERBATIM {
                output.push(byte);
            }
        }
    }

    fn overflow(&mut self, bytes: &[u8]) {
        self.overflow.extend_from_slice(&bytes[bytes.len().saturating_sub(2 * STRING_END)..]);
        if self.overflow.len() > 2 * STRING_END {
            self.overflow.drain(..self.overflow.len() - STRING_END);
        }
    }

    /// The end is taken from a space on, since no escape or character is cut there.
    fn end_string(&mut self, is_kept: bool, output: &mut Vec<u8>) {
        let end = &self.overflow[self.overflow.len().saturating_sub(STRING_END)..];
        if let Some(space) = memchr::memchr(b' ', end).filter(|_| is_kept && output.len() <= CROWDED) {
            output.extend_from_slice("…".as_bytes());
            output.extend_from_slice(&end[space..]);
        }
        self.overflow.clear();
    }

    fn within_string(&mut self, InString { room, escape }: InString, byte: u8) -> bool {
        let (escape, is_kept) = match (escape, byte) {
            (Escape::Begun { is_kept: true }, b'u') => (Escape::HexDigits(4), true),
            (Escape::Begun { is_kept }, _) => (Escape::Outside, is_kept),
            (Escape::HexDigits(1), _) => (Escape::Outside, true),
            (Escape::HexDigits(left), _) => (Escape::HexDigits(left - 1), true),
            (Escape::Outside, b'\\') => (Escape::Begun { is_kept: room > 0 }, room > 0),
            (Escape::Outside, b'"') => {
                self.string = None;
                return self.dropping.is_none();
            }
            (Escape::Outside, _) => (Escape::Outside, room > 0),
        };
        self.string = Some(InString { room: room.saturating_sub(1), escape });
        is_kept
    }

    fn between_strings(&mut self, byte: u8, is_crowded: bool) -> bool {
        match (byte, self.dropping) {
            (b'"', dropping) => {
                let room = if is_crowded { STRING_WHEN_CROWDED } else { STRING };
                let room = if dropping.is_some() { 0 } else { room };
                self.string = Some(InString { room, escape: Escape::Outside });
            }
            (b'{' | b'[', Some(inside)) => self.dropping = Some(inside + 1),
            (b'{' | b'[', None) => {
                let is_outline = byte == b'{' && self.open.len() < OUTLINE_DEPTH;
                self.open.push(if is_outline { OUTLINE_FIELDS } else { 0 });
                self.dropping = (self.open.len() > DEEPEST).then_some(0);
                return true;
            }
            (b'}' | b']', None | Some(0)) => {
                self.open.pop();
                self.dropping = None;
            }
            (b'}' | b']', Some(inside)) => self.dropping = Some(inside - 1),
            (b',', None) => match self.open.last_mut() {
                Some(0) if is_crowded => self.dropping = Some(0),
                Some(left) => *left = left.saturating_sub(1),
                None => {}
            },
            (0..=b' ', _) => return false,
            _ => {}
        }
        self.dropping.is_none()
    }
}
