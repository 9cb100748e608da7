//! Where each session is shown, remembered, for those who ask about many sessions again and again.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use adapters::{Pid, Provider, SessionId};
use aggregator::{Session, State};
use jiff::Timestamp;
use notifier::Presence;
use parking_lot::Mutex;

use super::{GLANCE, route};
use crate::terminals::Place;
use crate::terminals::machine::{Facts, ThisMachine};

/// How old a list of panes may be while nobody touches the keyboard that could choose another.
const LEFT_ALONE: Duration = Duration::from_secs(19);
const FORGOTTEN: Duration = Duration::from_secs(24 * 3600);

/// Its calls block, and may run other programs.
#[derive(Default)]
pub struct Lookout(Mutex<BTreeMap<(Provider, SessionId), Sighting>>);

struct Sighting {
    place: Option<Place>,
    /// A session is looked for afresh when any of these changes.
    signs: (Option<Pid>, Timestamp, Option<String>),
    made_at: Instant,
}

impl Lookout {
    pub fn place(&self, session: &Session) -> Option<Place> {
        self.place_on(&ThisMachine::remembering(GLANCE), session)
    }

    /// One answer for each session. All that are in one tmux server cost one call to it.
    pub fn presence(&self, sessions: &[Arc<Session>]) -> Vec<Presence> {
        self.presence_on(&ThisMachine::remembering(GLANCE), &ThisMachine::remembering(LEFT_ALONE), sessions)
    }

    /// The answers of `earlier` may be older than those of `facts`.
    pub(super) fn presence_on(
        &self,
        facts: &dyn Facts,
        earlier: &dyn Facts,
        sessions: &[Arc<Session>],
    ) -> Vec<Presence> {
        let mut on_screen = BTreeMap::new();
        let presence = |session: &Arc<Session>| {
            let Some(place) = self.place_on(facts, session).filter(|place| place.can_show_presence) else {
                return Presence::Unknowable;
            };
            let may_be_on_screen = place.tmux().is_none_or(|server| {
                let list = || {
                    let unchanged = server.list(earlier).filter(|listing| listing.is_left_alone(facts));
                    unchanged
                        .or_else(|| server.list(facts))
                        .map(|listing| listing.current_panes())
                        .unwrap_or_default()
                };
                !server.is_deserted(facts)
                    && on_screen.entry(server.clone()).or_insert_with(list).contains(&place.root)
            });
            if may_be_on_screen && route::user_is_at(session, facts) {
                Presence::There
            } else {
                Presence::Elsewhere
            }
        };
        sessions.iter().map(presence).collect()
    }

    fn place_on(&self, facts: &dyn Facts, session: &Session) -> Option<Place> {
        if session.host.is_some() {
            return None;
        }
        let (name, signs) =
            ((session.provider, session.id.clone()), (session.pid, session.since, session.title.clone()));
        // An agent that died has left its pane behind.
        let has_died = session.state == State::Failed && session.live == Some(false);
        if let Some(last) = self.0.lock().get(&name).filter(|last| last.signs == signs || has_died) {
            return last.place.clone().filter(|_| has_died || session.live == Some(true));
        }
        let place = route::shown_by(session, facts).and_then(|pid| Place::of(facts, pid));
        let mut sightings = self.0.lock();
        sightings.retain(|_, sighting| sighting.made_at.elapsed() < FORGOTTEN);
        sightings.insert(name, Sighting { place: place.clone(), signs, made_at: Instant::now() });
        place
    }
}
