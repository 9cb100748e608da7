//! `session_index.jsonl`, the only place where a thread's name is written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;

use crate::details::title_from;
use crate::ids::SessionId;
use crate::jsonl::{Follower, Footing, Format, Object, Unknown};

pub(super) const FILE: &str = "session_index.jsonl";

pub(super) struct Names {
    pub(super) path: PathBuf,
    index: Follower<Index>,
}

/// The names of the threads that were asked for. The file has every thread there ever was.
#[derive(Clone, Default)]
struct Index(BTreeMap<SessionId, Option<String>>);

impl Names {
    pub(super) fn new(path: PathBuf) -> Names {
        Names { path, index: Follower::new(Index::default()) }
    }

    pub(super) fn update<'a>(
        &mut self,
        has_changed: bool,
        threads: impl Iterator<Item = &'a SessionId> + Clone,
    ) {
        let is_new = threads.clone().any(|thread| !self.index.summary.0.contains_key(thread));
        if is_new {
            self.index = Follower::new(Index(threads.map(|thread| (thread.clone(), None)).collect()));
        }
        if is_new || has_changed {
            // Without the file, a thread goes by its first prompt.
            self.index.catch_up(&self.path).ok();
        }
    }

    pub(super) fn of(&self, thread: &SessionId) -> Option<&str> {
        self.index.summary.0.get(thread)?.as_deref()
    }
}

impl Format for Index {
    fn read(&mut self, record: &Object, _: Timestamp) -> Result<(), Unknown> {
        if let Some(name) = record.get("id").and_then(|thread: SessionId| self.0.get_mut(&thread)) {
            *name = title_from(&record.word("thread_name"));
        }
        Ok(())
    }

    fn has_head(&self) -> bool {
        true
    }

    fn skip_ahead(&mut self) {}

    fn footing(&self) -> Footing {
        if self.0.values().all(Option::is_some) { Footing::Firm } else { Footing::Loose }
    }
}
