//! The transcripts that an adapter follows, each joined with its owner.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Steady, elapsed};

use crate::evidence::{Evidence, Reading};
use crate::jsonl::{Follower, Format};
use crate::owner::{Owner, Sighting};
use crate::source::World;
use crate::turn::{Phase, Turn};

/// How far apart a process's coming or going and its writes may be stamped.
const SLACK: Duration = Duration::from_secs(2);

/// A format that describes a conversation.
pub(crate) trait Conversation: Format {
    fn turn(&self) -> &Turn;

    /// What the file alone says, besides its turn.
    fn evidence(&self) -> Evidence;
}

pub(crate) struct Transcripts<C> {
    pub(crate) files: BTreeMap<PathBuf, Transcript<C>>,
    unreadable: BTreeMap<PathBuf, ErrorKind>,
}

pub(crate) struct Transcript<C> {
    follower: Follower<C>,
    pub(crate) owner: Owner,
    /// The last event before the present owner took over. Until another follows, nothing is owed.
    inherited: Option<Timestamp>,
    active: Steady,
    /// Events from this time on are not the work of an owner that has gone.
    last_words: Steady,
}

impl<C: Conversation> Transcripts<C> {
    pub(crate) fn new() -> Self {
        Transcripts { files: BTreeMap::new(), unreadable: BTreeMap::new() }
    }

    pub(crate) fn read(&mut self, path: &Path, world: &World, blank: impl FnOnce() -> C) {
        if !self.files.contains_key(path) && path.is_file() {
            let transcript = Transcript {
                follower: Follower::new(blank()),
                owner: Owner::Unknown,
                inherited: None,
                active: world.now.steady,
                last_words: world.started,
            };
            self.files.insert(path.to_owned(), transcript);
        }
        self.catch_up(path, world);
    }

    fn catch_up(&mut self, path: &Path, world: &World) {
        let Some(transcript) = self.files.get_mut(path) else { return };
        let heard_before = transcript.heard();
        self.unreadable.remove(path);
        match transcript.follower.catch_up(path).map_err(|error| error.kind()) {
            Ok(()) => {}
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => return drop(self.files.remove(path)),
            Err(error) => drop(self.unreadable.insert(path.to_owned(), error)),
        }
        if let Some(heard) = transcript.heard().filter(|&heard| Some(heard) != heard_before) {
            transcript.active = world.now.place(heard);
        }
    }

    /// No event tells when a file can be read again, and it may hold a handoff.
    pub(crate) fn retry_unreadable(&mut self, world: &World) {
        for path in std::mem::take(&mut self.unreadable).keys() {
            self.catch_up(path, world);
        }
    }

    /// Lets go of those that nobody runs and that have nothing recent to show.
    pub(crate) fn forget_cold(&mut self, world: &World) {
        self.files.retain(|_, transcript| {
            matches!(transcript.owner, Owner::Present { .. })
                || transcript.active + world.horizon >= world.now.steady
        });
        self.unreadable.retain(|path, _| self.files.contains_key(path));
    }

    /// Adds each file's evidence to `reading`, after `join` has added the other sources to it.
    pub(crate) fn report(&self, reading: &mut Reading, mut join: impl FnMut(&C, &mut Evidence)) {
        for (path, transcript) in &self.files {
            let (summary, owner) = (transcript.summary(), transcript.credible_owner());
            let mut evidence = Evidence { file: Some(path.clone()), owner, ..summary.evidence() };
            if transcript.is_inherited() {
                evidence.turn = Turn { phase: Phase::Idle, heard: transcript.heard(), ..Turn::default() };
                evidence.approval = None;
            } else {
                evidence.turn = summary.turn().clone();
            }
            join(summary, &mut evidence);
            reading.evidence.push(evidence);
            reading.tally.add(&transcript.follower.tally);
        }
        let unreadable = self.unreadable.first_key_value();
        reading
            .troubles
            .extend(unreadable.map(|(path, error)| format!("Cannot read {}: {error}.", path.display())));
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
        match owner {
            _ if owner == self.owner => {}
            Owner::Present { since, .. } if Some(since) != self.owner.since() => {
                self.inherited = self.heard().filter(|&heard| elapsed(heard, since) > SLACK);
            }
            Owner::Gone { at: Some(_), .. } => {
                (self.active, self.last_words) = (world.now.steady, world.now.steady + SLACK)
            }
            _ => {}
        }
        self.owner = owner;
    }

    pub(crate) fn is_inherited(&self) -> bool {
        self.inherited.is_some() && self.inherited == self.heard()
    }

    /// A conversation that goes on after its owner has gone has an owner that cannot be seen from here.
    fn credible_owner(&self) -> Owner {
        match self.owner {
            Owner::Gone { .. } if self.active >= self.last_words => Owner::Unknown,
            owner => owner,
        }
    }

    fn heard(&self) -> Option<Timestamp> {
        self.summary().turn().heard
    }
}
