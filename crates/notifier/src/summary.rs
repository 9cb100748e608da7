//! Coming back from a pause, a sleep or a lost link gives one pop-up, however much has happened.

use std::collections::BTreeMap;
use std::time::Duration;

use aggregator::{Host, Key, Link};
use watcher::{Now, Steady};

use crate::alert::{Alert, Occasion};

#[derive(Default)]
pub(crate) struct Summary {
    /// Until then, what comes to the screen is gathered.
    gathers_until: Option<Steady>,
    /// Set from when two alerts are gathered until none is left.
    key: Option<Key>,
    formed: u32,
    is_of_an_earlier_return: bool,
    last_awake: Option<Now>,
    /// Whether each link that has ever been up is up now.
    links: BTreeMap<Host, bool>,
}

impl Summary {
    pub(crate) fn come_back(&mut self, gather: Duration, now: Steady) {
        (self.gathers_until, self.is_of_an_earlier_return) = (Some(now + gather), true);
    }

    pub(crate) fn is_of_an_earlier_return(&self) -> bool {
        self.is_of_an_earlier_return
    }

    /// Whether the machine has slept since this was last asked.
    pub(crate) fn has_woken(&mut self, now: Now) -> bool {
        self.last_awake.replace(now).is_some_and(|before| now.jumped_since(before))
    }

    /// Whether a link that was lost is up again.
    pub(crate) fn has_reconnected(&mut self, links: &[Link]) -> bool {
        let is_back = links.iter().any(|link| link.connected && self.links.get(&link.host) == Some(&false));
        let known = links.iter().filter(|link| link.connected || self.links.contains_key(&link.host));
        self.links = known.map(|link| (link.host.clone(), link.connected)).collect();
        is_back
    }

    pub(crate) fn gathers_until(&self, now: Steady) -> Option<Steady> {
        self.gathers_until.filter(|until| now < *until)
    }

    /// `has_news` if an alert has joined it that the user must be told of afresh.
    pub(crate) fn update(&mut self, members: usize, has_news: bool) {
        if members == 0 || has_news {
            self.key = None;
        }
        if members > 1 && self.key.is_none() {
            (self.formed, self.is_of_an_earlier_return) = (self.formed + 1, false);
            self.key = Some(Key::new(format!("summary-{}", self.formed)));
        }
    }

    pub(crate) fn is(&self, key: &Key) -> bool {
        self.key.as_ref() == Some(key)
    }

    /// Takes alerts in their order, each with whether it was gathered. The summary stands where its most
    /// urgent member did.
    pub(crate) fn fold(&self, alerts: Vec<(Alert, bool)>) -> Vec<Alert> {
        let (Some(key), Some(place)) = (&self.key, alerts.iter().position(|(_, is_gathered)| *is_gathered))
        else {
            return alerts.into_iter().map(|(alert, _)| alert).collect();
        };
        let (mut members, mut others) = (Vec::new(), Vec::new());
        for (alert, is_gathered) in alerts {
            if is_gathered { members.push(alert) } else { others.push(alert) }
        }
        members.sort_by_key(|alert| std::cmp::Reverse(alert.kind));
        let first = members[0].clone();
        others.insert(place, Alert { key: key.clone(), occasion: Occasion::Return(members), ..first });
        others
    }
}
