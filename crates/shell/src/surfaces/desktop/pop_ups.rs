//! The panel and the banners together: they show what the router plans, and it hears how they fared.

use std::time::Duration;

use aggregator::Key;
use tokio::task::spawn_local;
use tokio::time::Instant;

use super::banner::{self, Banners};
use super::list::List;
use super::messages::{Appearance, Events, PopUp};
use super::panel::Panel;
use super::route::{Conditions, Router};
use super::sample::Sample;
use super::system::{self, Lookout};
use crate::inbox::Card;
use crate::pipeline::View;

pub struct PopUps {
    pub router: Router,
    pub panel: Panel,
    pub banners: Banners,
    pub sample: Option<Sample>,
    /// A sentence for a banner, and when it was said.
    pub notice: Option<(Instant, String)>,
    /// When the visible alert has lingered long enough.
    changes_at: Option<Instant>,
}

const NOTICE_STAY: Duration = Duration::from_secs(15);

impl PopUps {
    pub fn new(events: Events) -> PopUps {
        let (router, panel, sample, notice, changes_at) = Default::default();
        PopUps { router, panel, banners: Banners::new(events), sample, notice, changes_at }
    }

    /// Returns the alerts that neither can show.
    pub fn show(
        &mut self,
        view: &View,
        lookout: &Lookout,
        list: &List,
        theme: Appearance,
        now: Instant,
    ) -> Vec<Key> {
        self.sample.take_if(|sample| sample.is_over(now));
        self.notice.take_if(|(said, _)| now >= *said + NOTICE_STAY);
        let sample = self.sample.iter().map(|sample| &sample.alert);
        let alerts: Vec<_> = sample.chain(&*view.alerts).cloned().collect();
        let spot = list.spot_for_panel();
        let conditions = Conditions {
            surroundings: lookout.known,
            is_looking: lookout.awaited_until(now).is_some(),
            list_leaves_no_room: spot.is_none(),
            list_is_in_use: list.is_in_use(),
            pointer_is_on_panel: self.panel.is_under_pointer,
        };
        let plan = self.router.plan(&alerts, &view.settings.desktop, conditions, now);

        self.panel.show(&plan.panel, alerts.len().saturating_sub(1), spot.unwrap_or_default(), theme);
        let cards = plan.banners.iter().map(Card::new).collect();
        self.banners.show(banner::arrange(
            cards,
            self.notice.clone(),
            lookout.known.banners,
            plan.banners_sound,
        ));
        if let Some(kind) = plan.sound {
            spawn_local(system::play(kind));
        }
        if let Some(sample) = &mut self.sample {
            sample.follow(&plan, conditions, now);
        }
        self.changes_at = plan.changes_at;
        plan.unshown
    }

    pub fn record(&mut self, pop_up: PopUp, keys: &[Key], has_shown: bool) {
        if has_shown {
            self.router.shown(pop_up, keys)
        } else {
            self.router.failed(pop_up, keys)
        }
        if let Some(sample) = &mut self.sample {
            sample.record(pop_up, keys, has_shown);
        }
    }

    /// Takes them all off this desktop. They are shown again on the next.
    pub fn start_over(&mut self) {
        spawn_local(self.banners.withdraw_all());
        (self.panel, self.notice) = Default::default();
        self.router.start_over();
    }

    /// When `show` has something to do although nothing has changed.
    pub fn deadline(&self) -> Option<Instant> {
        let notice_ends = self.notice.as_ref().map(|(said, _)| *said + NOTICE_STAY);
        [self.changes_at, self.sample.as_ref().map(Sample::deadline), notice_ends].into_iter().flatten().min()
    }
}
