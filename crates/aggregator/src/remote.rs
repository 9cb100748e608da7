//! Other machines' sessions. Each machine has decided their states; they only need times of ours, and to be
//! joined with the copies that are seen from elsewhere.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem;
use std::sync::Arc;

use adapters::{Provider, SessionId};
use jiff::{SignedDuration, Timestamp};
use watcher::{Now, Steady};

use crate::snapshot::{Host, Key, Session, Snapshot, State, Transition};

/// A stamp further in the future than this shows that a clock is wrong.
const CLOCKS_AGREE_WITHIN: SignedDuration = SignedDuration::from_secs(5);

/// The last word from the link to another machine.
#[derive(Debug, Clone, PartialEq)]
pub enum Relay {
    /// `skew` is how far our clock is ahead of that machine's, if it has said.
    Heard { snapshot: Arc<Snapshot>, skew: Option<SignedDuration> },
    /// With the reason.
    Lost(String),
}

type Name = (Provider, SessionId);

#[derive(Default)]
pub(crate) struct Remote {
    copies: BTreeMap<Name, Known>,
    has_reported: bool,
    /// When the link was lost. None while it is up, and before it is first tried.
    pub(crate) lost: Option<Steady>,
    /// Its own, or why there is no link.
    pub(crate) problems: Vec<String>,
}

struct Known {
    session: Session,
    /// That machine has seen the agent's process, so it knows best what became of it.
    ran_there: bool,
}

impl Remote {
    pub(crate) fn take(&mut self, host: &Host, relay: &Relay, now: Now) {
        match relay {
            Relay::Heard { snapshot, skew } => {
                let known = mem::take(&mut self.copies);
                for theirs in &snapshot.sessions {
                    let name = (theirs.provider, theirs.id.clone());
                    let before = known.get(&name);
                    let session = self.adopt(host, theirs, before.map(|copy| &copy.session), *skew, now);
                    let ran_there = theirs.live == Some(true) || before.is_some_and(|copy| copy.ran_there);
                    self.copies.insert(name, Known { session, ran_there });
                }
                self.problems = snapshot.problems.iter().map(|problem| host.says(problem)).collect();
                (self.has_reported, self.lost) = (true, None);
            }
            Relay::Lost(why) => {
                self.problems = vec![host.says(why)];
                self.lost = self.lost.or(Some(now.steady));
            }
        }
    }

    pub(crate) fn is_connected(&self) -> bool {
        self.has_reported && self.lost.is_none()
    }

    fn adopt(
        &self,
        host: &Host,
        theirs: &Session,
        before: Option<&Session>,
        skew: Option<SignedDuration>,
        now: Now,
    ) -> Session {
        let made_up = || Key::new(format!("{}:{}:{}", theirs.provider, theirs.id, theirs.since));
        let key = (theirs.state >= State::Stalled).then(|| theirs.key.clone().unwrap_or_else(made_up));
        let (since, backlog) = match before {
            Some(ours) if ours.state == theirs.state && ours.key == key => (ours.since, ours.backlog),
            // Its clock may be wrong, so a change that we see happen is stamped by ours.
            _ if self.is_connected() => (now.wall, false),
            _ => {
                let since = shifted(theirs.since, skew.unwrap_or_default());
                let is_credible = since.duration_since(now.wall) <= CLOCKS_AGREE_WITHIN;
                let is_after_our_start = is_credible && now.place(since) >= Steady::START;
                (since.min(now.wall), !self.has_reported && !is_after_our_start)
            }
        };
        let shift = since.duration_since(theirs.since);
        let recent = theirs.recent.iter().map(|step| Transition { at: shifted(step.at, shift), ..*step });
        let place = theirs.label.as_ref().or(theirs.project.as_ref());
        let label = Some(place.map_or_else(|| host.to_string(), |place| format!("{host}:{place}")));
        Session {
            host: Some(host.clone()),
            label,
            key,
            since,
            backlog,
            recent: recent.collect(),
            ..theirs.clone()
        }
    }
}

/// Adds the sessions of `remotes` to those of this machine. Machines that share files see the same sessions,
/// and each of those keeps one row: that of the machine on which its agent runs, or else the first.
pub(crate) fn join<'a>(rows: &mut Vec<Session>, remotes: impl Iterator<Item = &'a Remote>) {
    let mut copies = remotes.flat_map(|remote| &remote.copies).peekable();
    if copies.peek().is_none() {
        return;
    }
    let claim = |session: &Session, ran_there| (session.live == Some(true), ran_there);
    let mut joined: BTreeMap<Name, _> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        joined.insert((row.provider, row.id.clone()), (index, claim(row, row.live == Some(true))));
    }
    for (name, Known { session, ran_there }) in copies {
        let claim = claim(session, *ran_there);
        match joined.entry(name.clone()) {
            Entry::Vacant(entry) => {
                entry.insert((rows.len(), claim));
                rows.push(session.clone());
            }
            Entry::Occupied(mut entry) => {
                let (index, best) = entry.get_mut();
                let row = &mut rows[*index];
                let is_seen = row.key == session.key && (row.acknowledged || session.acknowledged);
                if claim > *best && row.hidden.is_none() {
                    (*row, *best) = (session.clone(), claim);
                }
                row.acknowledged |= is_seen;
            }
        }
    }
}

fn shifted(stamp: Timestamp, by: SignedDuration) -> Timestamp {
    stamp.checked_add(by).unwrap_or(stamp)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const HOUR: i64 = 3600;

    /// The monitor starts at second 0.
    fn at(second: u64) -> Now {
        Now { wall: stamp(second as i64), steady: Steady::START + Duration::from_secs(second) }
    }

    fn stamp(second: i64) -> Timestamp {
        Timestamp::constant(1_798_880_400 + second, 0)
    }

    fn session(state: State, since: i64, live: Option<bool>) -> Session {
        let session = Session::new(Provider::ALL[0], SessionId::new("a"), state, stamp(since));
        Session { key: state.is_handoff().then(|| Key::new("turn")), live, ..session }
    }

    fn hear(remote: &mut Remote, sessions: &[Session], skew: Option<i64>, now: Now) {
        let snapshot =
            Snapshot { sessions: sessions.iter().cloned().map(Arc::new).collect(), ..Snapshot::default() };
        let relay = Relay::Heard { snapshot: snapshot.into(), skew: skew.map(SignedDuration::from_secs) };
        remote.take(&Host::new("box"), &relay, now);
    }

    fn only_row(mut rows: Vec<Session>, remote: &Remote) -> Session {
        join(&mut rows, [remote].into_iter());
        assert_eq!(rows.len(), 1);
        rows.remove(0)
    }

    #[test]
    fn on_the_first_link_only_what_arose_after_our_start_is_news_whatever_its_clock_says() {
        for (since, skew, is_news) in [
            (10, None, true),
            (-10, None, false),
            (10 - HOUR, Some(HOUR), true),
            (HOUR - 10, Some(-HOUR), false),
            (HOUR - 10, None, false),
        ] {
            let mut remote = Remote::default();
            remote.take(&Host::new("box"), &Relay::Lost("No route to host".into()), at(1));
            hear(&mut remote, &[session(State::YourTurn, since, None)], skew, at(60));
            assert_eq!(!only_row(Vec::new(), &remote).backlog, is_news, "{since} {skew:?}");
        }
    }

    #[test]
    fn what_arose_during_an_outage_is_news_and_the_reason_for_the_outage_goes_with_it() {
        let mut remote = Remote::default();
        hear(&mut remote, &[], None, at(1));
        remote.take(&Host::new("box"), &Relay::Lost("No route to host".into()), at(2));
        assert_eq!(remote.problems, ["box: No route to host"]);
        hear(&mut remote, &[session(State::YourTurn, -HOUR, None)], None, at(900));
        let row = only_row(Vec::new(), &remote);
        assert_eq!((row.backlog, row.key, remote.problems.len()), (false, Some(Key::new("turn")), 0));
    }

    #[test]
    fn a_session_that_both_machines_see_has_the_row_of_the_one_that_runs_it() {
        let mut remote = Remote::default();
        let mut state_with = |ours: Session, theirs: Session| {
            hear(&mut remote, &[theirs], None, at(1));
            only_row(vec![ours], &remote).state
        };
        let working = |live| session(State::Working, 0, live);
        assert_eq!(state_with(working(None), session(State::Failed, 0, Some(false))), State::Working);
        assert_eq!(state_with(working(None), session(State::NeedsInput, 0, Some(true))), State::NeedsInput);
        assert_eq!(state_with(working(None), session(State::Failed, 0, Some(false))), State::Failed);
        assert_eq!(state_with(working(Some(true)), session(State::Idle, 0, Some(true))), State::Working);
    }

    #[test]
    fn what_was_seen_on_either_machine_is_seen() {
        let (mut remote, ours) = (Remote::default(), session(State::YourTurn, 0, Some(true)));
        hear(&mut remote, &[Session { acknowledged: true, live: None, ..ours.clone() }], None, at(1));
        let row = only_row(vec![ours], &remote);
        assert_eq!((row.host, row.acknowledged), (None, true));
    }
}
