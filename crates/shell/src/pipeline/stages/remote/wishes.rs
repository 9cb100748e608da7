//! Carries what the user has seen here to the session's own machine.

use std::collections::{BTreeMap, BTreeSet};

use aggregator::{Key, Snapshot};

use super::protocol::Ask;

/// Each change is passed on until that machine agrees, and no longer, so the user can undo it there.
#[derive(Default)]
pub(super) struct Wishes {
    seen_here: BTreeSet<Key>,
    open: BTreeMap<Key, Wish>,
}

struct Wish {
    is_seen: bool,
    is_sent: bool,
}

impl Wishes {
    pub(super) fn follow(&mut self, seen_here: BTreeSet<Key>, is_linked: bool) {
        for key in self.seen_here.symmetric_difference(&seen_here) {
            match seen_here.contains(key) {
                // What is out of sight is also forgotten here by itself, which is no wish of the user's.
                false if !is_linked => self.open.remove(key),
                is_seen => self.open.insert(key.clone(), Wish { is_seen, is_sent: false }),
            };
        }
        self.seen_here = seen_here;
    }

    /// For handoffs that may have been seen only there.
    pub(super) fn unsee(&mut self, keys: Vec<Key>) {
        self.open.extend(keys.into_iter().map(|key| (key, Wish { is_seen: false, is_sent: false })));
    }

    /// What was sent on the last link may not have arrived.
    pub(super) fn start_over(&mut self) {
        self.open.values_mut().for_each(|wish| wish.is_sent = false);
    }

    /// What is still to be asked of a machine that shows this.
    pub(super) fn take_asks(&mut self, theirs: &Snapshot) -> Vec<Ask> {
        let shown: BTreeMap<&Key, bool> =
            theirs.sessions.iter().filter_map(|it| Some((it.key.as_ref()?, it.acknowledged))).collect();
        self.open.retain(|key, wish| shown.get(key).is_some_and(|&is_seen| is_seen != wish.is_seen));
        let (mut seen, mut unseen) = (Vec::new(), Vec::new());
        for (key, wish) in self.open.iter_mut().filter(|(_, wish)| !wish.is_sent) {
            wish.is_sent = true;
            if wish.is_seen { &mut seen } else { &mut unseen }.push(key.clone());
        }
        let asks = [
            (!seen.is_empty()).then_some(Ask::Seen(seen)),
            (!unseen.is_empty()).then_some(Ask::Unseen(unseen)),
        ];
        asks.into_iter().flatten().collect()
    }

    pub(super) fn are_met(&self) -> bool {
        self.open.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use adapters::{Provider, SessionId};
    use aggregator::{Session, State};
    use jiff::Timestamp;

    use super::*;

    fn showing(acknowledged: bool) -> Snapshot {
        let session =
            Session::new(Provider::ALL[0], SessionId::new("a"), State::YourTurn, Timestamp::UNIX_EPOCH);
        let session = Session { key: Some(Key::new("a")), acknowledged, ..session };
        Snapshot { sessions: vec![session.into()], ..Snapshot::default() }
    }

    #[test]
    fn a_mark_is_sent_once_on_each_link_until_it_has_arrived_and_can_then_be_undone_there() {
        let (mut wishes, seen) = (Wishes::default(), [Ask::Seen(vec![Key::new("a")])]);
        wishes.follow(["a", "of another machine"].map(Key::new).into(), false);
        assert_eq!(wishes.take_asks(&showing(false)), seen);
        assert_eq!(wishes.take_asks(&showing(false)), []);
        wishes.start_over();
        assert_eq!(wishes.take_asks(&showing(false)), seen);
        assert_eq!((wishes.take_asks(&showing(true)), wishes.are_met()), (vec![], true));
        assert_eq!(wishes.take_asks(&showing(false)), []);
    }

    #[test]
    fn an_undo_is_sent_but_not_what_was_forgotten_during_an_outage() {
        for (is_linked, asks) in [(true, vec![Ask::Unseen(vec![Key::new("a")])]), (false, vec![])] {
            let mut wishes = Wishes::default();
            wishes.follow([Key::new("a")].into(), true);
            wishes.follow(BTreeSet::new(), is_linked);
            assert_eq!(wishes.take_asks(&showing(true)), asks);
        }
    }
}
