//! Which terminal is told of which alert, and when that is taken back.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use notifier::{Alert, Occasion};

use super::audience::Viewer;
use crate::inbox::Card;
use crate::surfaces::screen::Reach;

/// The alerts that an earlier monitor left standing come back within this time.
const RESTORED_WITHIN: SignedDuration = SignedDuration::from_secs(10);

pub struct Announcer {
    started: Timestamp,
    standing: Vec<Announced>,
}

/// Bytes for a terminal device.
pub type Write = (PathBuf, String);

struct Announced {
    card: Card,
    /// Terminals on the desktop were told too, since the desktop could not show it.
    to_all: bool,
    told: Vec<Viewer>,
}

impl Announcer {
    pub fn new(started: Timestamp) -> Announcer {
        Announcer { started, standing: Vec::new() }
    }

    /// What must be written so that the terminals show `alerts` and no others. `audience` is asked only
    /// about an alert that is new.
    pub fn reconcile(
        &mut self,
        alerts: &[Alert],
        reach: &Reach,
        now: Timestamp,
        mut audience: impl FnMut(&Alert) -> Vec<Viewer>,
    ) -> Vec<Write> {
        let cards: Vec<_> = alerts.iter().map(Card::new).collect();
        let gone = self.standing.extract_if(.., |old| !cards.iter().any(|card| card.continues(&old.card)));
        let mut writes: Vec<_> = gone.flat_map(Announced::close).collect();

        // The most urgent goes last, and so ends up on top.
        for (alert, card) in alerts.iter().zip(cards).rev() {
            let to_all = !reach.has_desktop || reach.unshown.contains(&card.key);
            let is_restored = alert.occasion == Occasion::Handoff
                && alert.since < self.started
                && now < self.started + RESTORED_WITHIN;
            let announced = match self.standing.iter().position(|old| old.card.key == card.key) {
                Some(index) if self.standing[index].to_all || !to_all => continue,
                Some(index) => &mut self.standing[index],
                None => self.standing.push_mut(Announced { card, to_all, told: Vec::new() }),
            };
            announced.to_all = to_all || is_restored;
            if !is_restored {
                writes.extend(announced.tell(audience(alert)));
            }
        }
        writes
    }

    /// Takes everything back.
    pub fn close(self) -> Vec<Write> {
        self.standing.into_iter().flat_map(Announced::close).collect()
    }
}

impl Announced {
    fn tell(&mut self, viewers: Vec<Viewer>) -> Vec<Write> {
        let mut writes = Vec::new();
        for viewer in viewers.into_iter().filter(|viewer| self.to_all || !viewer.is_on_the_desktop) {
            if !self.told.contains(&viewer) {
                writes.push((viewer.tty.clone(), viewer.dialect.show(&self.card)));
                self.told.push(viewer);
            }
        }
        writes
    }

    fn close(self) -> impl Iterator<Item = Write> {
        self.told
            .into_iter()
            .filter_map(move |viewer| Some((viewer.tty, viewer.dialect.close(&self.card.key)?)))
    }
}
