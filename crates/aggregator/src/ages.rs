//! How old the evidence is.
//!
//! Each stamp is placed in steady time when it is first seen and stays there. So neither sleep nor a
//! clock that is set makes a session stall or a handoff expire.

use std::collections::BTreeMap;

use adapters::{Evidence, Owner};
use jiff::Timestamp;
use watcher::{Now, Steady};

#[derive(Debug, Default)]
pub(crate) struct Ages(BTreeMap<Timestamp, Steady>);

/// Answers questions about time, and notes the first moment at which an answer will change.
pub(crate) struct Timer<'a> {
    pub(crate) now: Now,
    ages: &'a Ages,
    deadline: &'a mut Option<Steady>,
}

impl Ages {
    pub(crate) fn update(&mut self, evidence: &[Evidence], now: Now) {
        let place = |stamp| (stamp, self.0.get(&stamp).copied().unwrap_or_else(|| now.place(stamp)));
        self.0 = evidence.iter().flat_map(stamps).map(place).collect();
    }

    pub(crate) fn timer<'a>(&'a self, now: Now, deadline: &'a mut Option<Steady>) -> Timer<'a> {
        Timer { now, ages: self, deadline }
    }
}

impl Timer<'_> {
    pub(crate) fn at(&self, stamp: Timestamp) -> Steady {
        self.ages.0.get(&stamp).copied().unwrap_or_else(|| self.now.place(stamp))
    }

    pub(crate) fn is_past(&mut self, moment: Steady) -> bool {
        let is_past = self.now.steady >= moment;
        if !is_past && self.deadline.is_none_or(|deadline| moment < deadline) {
            *self.deadline = Some(moment);
        }
        is_past
    }
}

fn stamps(evidence: &Evidence) -> impl Iterator<Item = Timestamp> {
    let gone = if let Owner::Gone { at, .. } = evidence.owner { at } else { None };
    let asks = evidence.turn.asks.iter().chain(&evidence.approval).map(|ask| ask.since);
    let limits = evidence.turn.calls.iter().filter_map(|call| call.limit).map(|(start, _)| start);
    evidence.signs().chain(evidence.turn.heard).chain(gone).chain(asks).chain(limits)
}
