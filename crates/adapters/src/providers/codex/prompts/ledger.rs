//! Finds prompts among the log's entries. A prompt is a change of status that nothing else explains. Its
//! entry names no thread, so it is given to one only if no other could have raised it.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use super::log::{Entry, Kind};
use crate::ids::{Pid, SessionId};

/// Entries that tell of one event are this close.
pub(super) const SAME_EVENT: Duration = Duration::from_millis(500);
/// A prompt for leave to take a step comes this soon after the step falls due.
const STEP_TO_PROMPT: Duration = Duration::from_millis(1500);
/// A thread gets its first status this soon after its lock.
const TIME_TO_LOAD: Duration = Duration::from_secs(5);

/// A loaded thread, as far as it could have caused an entry.
#[derive(Debug, Clone)]
pub(super) struct Suspect<'a> {
    pub(super) id: &'a SessionId,
    pub(super) writer: Pid,
    pub(super) loaded: Option<Timestamp>,
    /// When its latest step or question fell due.
    pub(super) moved: Option<Timestamp>,
    /// Whether nothing shows that it is at work.
    pub(super) may_be_asking: bool,
}

#[derive(Default)]
pub(super) struct Ledger {
    prompts: Vec<Change>,
    answers: BTreeMap<SessionId, Timestamp>,
}

struct Change {
    at: Timestamp,
    writer: Pid,
    thread: Option<SessionId>,
}

impl Ledger {
    /// When the thread raised the prompt that has had no answer.
    pub(super) fn prompt(&self, thread: &SessionId) -> Option<Timestamp> {
        self.prompts.iter().filter(|it| it.thread.as_ref() == Some(thread)).map(|it| it.at).max()
    }

    pub(super) fn last_answer(&self, thread: &SessionId) -> Option<Timestamp> {
        self.answers.get(thread).copied()
    }

    pub(super) fn enter(&mut self, entries: &[Entry], suspects: &[Suspect]) {
        self.add_unexplained(entries, suspects);
        self.attribute(|change| by_its_step(change, suspects));
        for answer in entries.iter().filter(|entry| entry.kind == Kind::Resolved) {
            self.settle(answer, entries);
        }
        self.attribute(|change| by_elimination(change, suspects));
        let is_open = |thread: &SessionId| suspects.iter().any(|it| it.id == thread && it.may_be_asking);
        self.prompts.retain(|prompt| prompt.thread.as_ref().is_some_and(is_open));
        self.answers.retain(|thread, _| is_open(thread));
    }

    /// Each cause explains one change, the closest pairs first. A flush can part the two, so prompts that
    /// stand already take part.
    fn add_unexplained(&mut self, entries: &[Entry], suspects: &[Suspect]) {
        let standing = self.prompts.len();
        let changes = entries.iter().filter(|entry| entry.kind == Kind::StatusChanged);
        self.prompts.extend(changes.map(|entry| Change { at: entry.at, writer: entry.writer, thread: None }));
        let logged = entries.iter().filter(|entry| matches!(entry.kind, Kind::Milestone | Kind::Resolved));
        let loads = suspects.iter().filter_map(|thread| Some((thread.writer, thread.loaded?, standing)));
        let mut pairs = Vec::new();
        for (cause, (writer, at, first)) in
            logged.map(|entry| (entry.writer, entry.at, 0)).chain(loads).enumerate()
        {
            let own =
                self.prompts.iter().enumerate().skip(first).filter(|(_, change)| change.writer == writer);
            pairs.extend(
                own.map(|(index, change)| (apart(at, change.at), cause, index))
                    .filter(|it| it.0 <= SAME_EVENT),
            );
        }
        pairs.sort();
        let mut explained = BTreeMap::new();
        for (_, cause, change) in pairs {
            if !explained.values().any(|&used| used == cause) {
                explained.entry(change).or_insert(cause);
            }
        }
        explained.into_keys().rev().for_each(|change| drop(self.prompts.remove(change)));
    }

    fn attribute(&mut self, find: impl Fn(&Change) -> Option<SessionId>) {
        for change in self.prompts.iter_mut().filter(|change| change.thread.is_none()) {
            change.thread = find(change);
        }
    }

    /// An answer stands beside an entry that names its thread. Without one, it answers the latest prompt.
    fn settle(&mut self, answer: &Entry, entries: &[Entry]) {
        let submissions = entries.iter().filter_map(|entry| match &entry.kind {
            Kind::Submitted(thread) if entry.writer == answer.writer => {
                Some((apart(entry.at, answer.at), thread))
            }
            _ => None,
        });
        let named = submissions.min().filter(|(gap, _)| *gap <= SAME_EVENT).map(|(_, thread)| thread.clone());
        let latest = |is_its: &dyn Fn(&Change) -> bool| {
            self.prompts.iter().rposition(|it| it.writer == answer.writer && it.at <= answer.at && is_its(it))
        };
        let answered =
            latest(&|it| named.is_none() || it.thread == named).or_else(|| latest(&|it| it.thread.is_none()));
        let asker = answered.and_then(|index| self.prompts.remove(index).thread);
        self.answers.extend(named.or(asker).map(|thread| (thread, answer.at)));
    }
}

fn by_its_step(change: &Change, suspects: &[Suspect]) -> Option<SessionId> {
    only(suspects.iter().filter(|it| it.may_be_asking && it.has_just_moved(change)))
}

/// A form or a host can come at any time.
fn by_elimination(change: &Change, suspects: &[Suspect]) -> Option<SessionId> {
    let own = || suspects.iter().filter(|it| it.writer == change.writer);
    let is_loading = |it: &Suspect| it.loaded.is_some_and(|loaded| apart(loaded, change.at) <= TIME_TO_LOAD);
    if own().any(|it| it.has_just_moved(change) || is_loading(it)) {
        return None;
    }
    only(own().filter(|it| it.may_be_asking && it.moved.is_some_and(|moved| moved <= change.at)))
}

impl Suspect<'_> {
    fn has_just_moved(&self, change: &Change) -> bool {
        // A step's record can be stamped a moment after what it led to.
        let is_close =
            |moved| elapsed(moved, change.at) <= STEP_TO_PROMPT && elapsed(change.at, moved) <= SAME_EVENT;
        self.writer == change.writer && self.moved.is_some_and(is_close)
    }
}

fn only<'a>(mut suspects: impl Iterator<Item = &'a Suspect<'a>>) -> Option<SessionId> {
    suspects.next().filter(|_| suspects.next().is_none()).map(|suspect| suspect.id.clone())
}

fn apart(one: Timestamp, other: Timestamp) -> Duration {
    one.duration_since(other).unsigned_abs()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Threads `a` and `b` have been in a call since 10 s and 20 s. `flushes` are parted by `|`, and each entry
    /// is a time in milliseconds and a letter: Change, Milestone, Resolved, or the thread that was submitted to.
    fn asking(flushes: &str, may_be_asking: [bool; 2]) -> String {
        let at = |millis| Timestamp::from_millisecond(millis).unwrap();
        let ids = ["a", "b"].map(SessionId::new);
        let suspects = [0, 1].map(|index| Suspect {
            id: &ids[index],
            writer: Pid(1),
            loaded: Some(at(0)),
            moved: Some(at(10_000 * (index as i64 + 1))),
            may_be_asking: may_be_asking[index],
        });
        let entry = |word: &str| {
            let (millis, letter) = word.split_at(word.len() - 1);
            let kind = match letter {
                "C" => Kind::StatusChanged,
                "M" => Kind::Milestone,
                "R" => Kind::Resolved,
                thread => Kind::Submitted(SessionId::new(thread)),
            };
            Entry { at: at(millis.parse().unwrap()), writer: Pid(1), kind }
        };
        let mut ledger = Ledger::default();
        for flush in flushes.split('|') {
            ledger.enter(&Vec::from_iter(flush.split_whitespace().map(entry)), &suspects);
        }
        ids.iter().filter(|id| ledger.prompt(id).is_some()).map(SessionId::as_str).collect()
    }

    #[test]
    fn a_prompt_goes_to_the_only_thread_that_could_have_raised_it() {
        let cases = [
            ("20200C", [true, true], "b"),
            ("20200C 20210M", [true, true], ""),
            ("20100C 20100M 20200C", [true, true], "b"),
            ("20200C | 20200M", [true, true], ""),
            ("15000C", [true, true], "a"),
            ("25000C", [true, true], ""),
            ("25000C", [true, false], "a"),
            ("20200C", [true, false], ""),
            ("10200C 20200C | 30000R 30000a 30001C", [true, true], "b"),
            ("25000C 26000R 26000b 26001C", [true, false], ""),
        ];
        for (flushes, may_be_asking, expected) in cases {
            assert_eq!(asking(flushes, may_be_asking), expected, "{flushes}");
        }
    }
}
