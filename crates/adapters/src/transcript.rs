//! The transcripts that an adapter follows, each joined with its owner.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Steady, elapsed};

use crate::activity::{Activity, SLACK};
use crate::evidence::{Evidence, Reading};
use crate::jsonl::{Follower, Format};
use crate::lag::Lag;
use crate::owner::{Owner, Sighting};
use crate::source::World;
use crate::turn::{Phase, Turn};
use crate::unreadable::{Unreadable, unless_absent};

/// A file that is being copied grows for a moment after it appears, and faster than its events happened.
const TIME_TO_COPY: Duration = Duration::from_secs(1);
/// Bounds what is remembered of a large history that was copied, and so looks fresh.
const MOST_SHELVED: usize = 1024;

/// A format that describes a conversation.
pub(crate) trait Conversation: Format {
    fn turn(&self) -> &Turn;

    /// What the file alone says, besides its turn.
    fn evidence(&self) -> Evidence;

    /// How long the turn's ending must stand, if the agent's very next record can take it back.
    fn hold(&self) -> Duration {
        Duration::ZERO
    }
}

pub(crate) struct Transcripts<C> {
    pub(crate) files: BTreeMap<PathBuf, Transcript<C>>,
    unreadable: Unreadable,
    shelf: Shelf,
}

/// Files that were let go for their old records, by the hash of their path. Should one grow, its agent's
/// clock is wrong.
#[derive(Default)]
struct Shelf(BTreeMap<u64, Extent>);

/// How much of a file had been read, and since when it is known.
#[derive(Clone, Copy)]
struct Extent {
    length: u64,
    heard: Option<Timestamp>,
    found: Steady,
}

pub(crate) struct Transcript<C> {
    follower: Follower<C>,
    extent: Extent,
    lag: Lag,
    pub(crate) owner: Owner,
    /// The last event before the present owner took over. Until another follows, nothing is owed.
    inherited: Option<Timestamp>,
    activity: Activity,
}

impl<C: Conversation> Transcripts<C> {
    pub(crate) fn new() -> Self {
        Transcripts { files: BTreeMap::new(), unreadable: Unreadable::default(), shelf: Shelf::default() }
    }

    pub(crate) fn read(&mut self, path: &Path, world: &World, blank: impl FnOnce() -> C) {
        if !self.files.contains_key(path) {
            let unread = Extent { length: 0, heard: None, found: world.now.steady };
            let transcript = Transcript {
                follower: Follower::new(blank()),
                extent: self.shelf.take(path).unwrap_or(unread),
                lag: Lag::default(),
                owner: Owner::Unknown,
                inherited: None,
                activity: Activity::new(world),
            };
            self.files.insert(path.to_owned(), transcript);
        }
        self.catch_up(path, world);
    }

    fn catch_up(&mut self, path: &Path, world: &World) {
        let Some(transcript) = self.files.get_mut(path) else { return };
        let heard_before = transcript.heard();
        if self.unreadable.note(path, unless_absent(transcript.follower.catch_up(path))) == Some(None) {
            return drop(self.files.remove(path));
        }
        let (before, length, heard) = (transcript.extent, transcript.follower.length(), transcript.heard());
        transcript.extent = Extent { length, heard, ..before };
        if let Some(heard) = heard.filter(|&heard| Some(heard) != heard_before) {
            if length > before.length && before.is_followed_by(heard, world) {
                transcript.lag.witness(heard, world.now.wall);
            }
            transcript.activity.note_event(transcript.lag.corrected(heard), world);
        }
    }

    /// No event tells when a file can be read again, and it may hold a handoff.
    pub(crate) fn retry_unreadable(&mut self, world: &World) {
        for path in &self.unreadable.take() {
            self.catch_up(path, world);
        }
    }

    /// Whether every file could be read, and every owner that is present is a process that can be awaited.
    pub(crate) fn are_all_known(&self) -> bool {
        let is_unchecked = |file: &Transcript<C>| matches!(file.owner, Owner::Present { pid: None, .. });
        !self.unreadable.any(|_| true) && !self.files.values().any(is_unchecked)
    }

    /// Lets go of those that nobody runs and that have nothing recent to show.
    pub(crate) fn forget_cold(&mut self, world: &World) {
        let cold =
            self.files.extract_if(.., |path, transcript| transcript.is_cold(world) && !world.recalls(path));
        cold.for_each(|(path, transcript)| self.shelf.put(&path, transcript.extent));
    }

    /// The same for one that has just been read and that nobody claims. In a history that was copied every
    /// file looks fresh, and there can be too many to hold at once.
    pub(crate) fn forget_if_cold(&mut self, path: &Path, world: &World) {
        if self.files.get(path).is_some_and(|transcript| transcript.is_cold(world) && !world.recalls(path))
            && let Some(transcript) = self.files.remove(path)
        {
            self.shelf.put(path, transcript.extent);
        }
    }

    /// Adds each file's evidence to `reading`, after `join` has added the other sources to it.
    pub(crate) fn report(&self, reading: &mut Reading, mut join: impl FnMut(&C, &mut Evidence)) {
        for (path, transcript) in &self.files {
            let (summary, owner) = (transcript.summary(), transcript.activity.credible(transcript.owner));
            // Nothing but its name says that a file which has never been read is a session.
            let is_unread = transcript.heard().is_none() && self.unreadable.any(|it| it == path);
            if is_unread && !matches!(owner, Owner::Present { .. }) {
                continue;
            }
            let mut evidence = Evidence { file: Some(path.clone()), owner, ..summary.evidence() };
            if transcript.is_inherited() {
                evidence.turn = Turn { phase: Phase::Idle, heard: transcript.heard(), ..Turn::default() };
                evidence.approval = None;
            } else {
                evidence.turn = summary.turn().clone();
            }
            join(summary, &mut evidence);
            transcript.lag.correct(&mut evidence);
            reading.evidence.push(evidence);
            reading.tally.add(&transcript.follower.tally);
        }
        self.unreadable.report(reading);
    }
}

impl<C: Conversation> Transcript<C> {
    pub(crate) fn summary(&self) -> &C {
        &self.follower.summary
    }

    pub(crate) fn summary_mut(&mut self) -> &mut C {
        &mut self.follower.summary
    }

    pub(crate) fn observe(&mut self, sighting: Sighting, world: &World) {
        let owner = self.owner.after(sighting, world.now.wall);
        // Stamps are compared only at the change of hands, so a clock set back later does no harm.
        if let Some(since) = owner.since().filter(|&since| Some(since) != self.owner.since()) {
            self.inherited = self.heard().filter(|&heard| elapsed(heard, since) > SLACK);
        }
        self.activity.note_owner(self.owner, owner, world);
        self.owner = owner;
    }

    /// Something else that the agent writes, such as its registry, has just shown how its clock runs.
    pub(crate) fn set_lag(&mut self, lag: Lag) {
        self.lag = lag;
    }

    pub(crate) fn lag(&self) -> Lag {
        self.lag
    }

    /// When its last event happened.
    pub(crate) fn active(&self) -> Steady {
        self.activity.last()
    }

    /// For how much longer the turn's ending is not believed.
    pub(crate) fn held_for(&self, world: &World) -> Option<Duration> {
        let rest = (self.active() + self.summary().hold()).since(world.now.steady);
        let is_over = matches!(self.activity.credible(self.owner), Owner::Gone { .. });
        (!rest.is_zero() && !is_over).then_some(rest)
    }

    fn is_cold(&self, world: &World) -> bool {
        !matches!(self.owner, Owner::Present { .. }) && self.active() + world.horizon < world.now.steady
    }

    pub(crate) fn is_inherited(&self) -> bool {
        self.inherited.is_some() && self.inherited == self.heard()
    }

    fn heard(&self) -> Option<Timestamp> {
        self.summary().turn().heard
    }
}

impl Extent {
    /// Whether an event with this stamp, in what was appended, has only just been written.
    fn is_followed_by(&self, stamp: Timestamp, world: &World) -> bool {
        let is_being_copied =
            |last| world.now.steady < self.found + TIME_TO_COPY && elapsed(last, stamp) > SLACK;
        self.heard.is_some_and(|last| last != stamp && !is_being_copied(last))
    }
}

impl Shelf {
    fn put(&mut self, path: &Path, extent: Extent) {
        if self.0.len() == MOST_SHELVED {
            self.0.clear();
        }
        self.0.insert(hash(path), extent);
    }

    fn take(&mut self, path: &Path) -> Option<Extent> {
        self.0.remove(&hash(path))
    }
}

fn hash(path: &Path) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(path)
}
