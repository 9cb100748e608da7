//! Which surface shows which alert. A plain state machine: the surfaces do as its [`Plan`] says.
//!
//! An alert that one surface cannot show goes to the next: the panel, a banner, and then the terminals.

use std::collections::HashMap;

use aggregator::{Key, State};
use notifier::{Alert, Occasion};
use tokio::time::Instant;

use super::messages::PopUp;
use super::system::{BannerService, Surroundings};
use crate::storage::settings::{Desktop, Linger, Surface};

#[derive(Default)]
pub struct Router {
    routes: HashMap<Key, Route>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Conditions {
    pub surroundings: Surroundings,
    /// Do Not Disturb is being read, so a new alert waits.
    pub is_looking: bool,
    /// The panel would cover the session list, wherever it went.
    pub list_leaves_no_room: bool,
    pub list_is_in_use: bool,
    pub pointer_is_on_panel: bool,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// The panel's queue.
    pub panel: Vec<Alert>,
    pub banners: Vec<Alert>,
    /// What is left for the terminals.
    pub unshown: Vec<Key>,
    /// Play this kind's sound now.
    pub sound: Option<State>,
    /// The banners bring their own sound.
    pub banners_sound: bool,
    /// When the visible alert has lingered long enough.
    pub changes_at: Option<Instant>,
}

/// What has happened to one alert.
#[derive(Default)]
struct Route {
    is_reminder: bool,
    announced: bool,
    panel: Attempt,
    banner: Attempt,
    retries: u8,
    /// It has gone to a banner because of the list.
    is_displaced: bool,
    /// Set while it is the panel's visible alert.
    lingers_until: Option<Instant>,
    has_lingered: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Attempt {
    #[default]
    Trusted,
    Failed,
    /// It is being tried again, and whatever stands in for it stays until it has shown.
    Doubted,
}

/// Enough for a desktop that is still starting, and finite for a machine that has none.
const RETRIES: u8 = 3;
/// The same for a notification daemon that is started by each banner, and ended by it.
const RETRIES_ON_NEWS: u8 = 20;

/// Whether an alert goes to the panel before anything has failed.
pub fn prefers_panel(surface: Surface, surroundings: &Surroundings) -> bool {
    match surface {
        Surface::Auto => surroundings.banners != BannerService::MacosApp,
        Surface::Banner => false,
        Surface::Panel | Surface::Both => true,
    }
}

impl Router {
    pub fn plan(
        &mut self,
        alerts: &[Alert],
        settings: &Desktop,
        conditions: Conditions,
        now: Instant,
    ) -> Plan {
        let is_reminder = |alert: &Alert| alert.occasion == Occasion::Reminder;
        self.routes.retain(|key, route| {
            alerts.iter().any(|alert| alert.key == *key && is_reminder(alert) == route.is_reminder)
        });
        let surroundings = conditions.surroundings;
        let list_is_in_the_way = conditions.list_leaves_no_room && conditions.list_is_in_use;
        let banners_sound = settings.sound && surroundings.banners == BannerService::MacosApp;
        let mut plan = Plan { banners_sound, ..Plan::default() };

        for alert in alerts {
            let new = || Route { is_reminder: is_reminder(alert), ..Route::default() };
            let route = self.routes.entry(alert.key.clone()).or_insert_with(new);
            let was_lingering = route.lingers_until.take();
            if surroundings.do_not_disturb || (conditions.is_looking && !route.announced) {
                continue;
            }
            // A user who is in the list has just seen the alerts that stand, but may have filtered out a new one.
            route.is_displaced |=
                conditions.list_leaves_no_room && !(conditions.list_is_in_use && route.announced);
            let wants_panel = prefers_panel(settings.surface, &surroundings) && !route.is_displaced;
            let wants_banner = !wants_panel || settings.surface == Surface::Both;
            let to_panel =
                route.panel != Attempt::Failed && (wants_panel || route.banner != Attempt::Trusted);
            let to_banner =
                route.banner != Attempt::Failed && (wants_banner || route.panel != Attempt::Trusted);

            if to_panel && !route.has_lingered && !list_is_in_the_way {
                if plan.panel.is_empty() && surroundings.has_tray && !conditions.pointer_is_on_panel {
                    route.linger(was_lingering.or_else(|| end_of_stay(alert, settings.linger, now)), now);
                    plan.changes_at = route.lingers_until;
                }
                plan.panel.extend((!route.has_lingered).then(|| alert.clone()));
            }
            plan.banners.extend(to_banner.then(|| alert.clone()));
            if route.panel != Attempt::Trusted && route.banner != Attempt::Trusted {
                plan.unshown.push(alert.key.clone());
            }
            if settings.sound && !route.announced && !(banners_sound && to_banner) {
                plan.sound = plan.sound.max(Some(alert.kind));
            }
            route.announced = true;
        }
        plan
    }

    pub fn shown(&mut self, pop_up: PopUp, keys: &[Key]) {
        self.record(pop_up, keys, Attempt::Trusted);
    }

    /// A failure counts against these alerts only, so the next handoff tries the preferred surface again.
    pub fn failed(&mut self, pop_up: PopUp, keys: &[Key]) {
        self.record(pop_up, keys, Attempt::Failed);
    }

    /// Time has passed.
    pub fn retry(&mut self) {
        self.retry_up_to(RETRIES);
    }

    /// A service has come or gone.
    pub fn retry_on_news(&mut self) {
        self.retry_up_to(RETRIES_ON_NEWS);
    }

    /// On another desktop, every alert is shown afresh, in silence.
    pub fn start_over(&mut self) {
        for route in self.routes.values_mut() {
            *route = Route { is_reminder: route.is_reminder, announced: route.announced, ..Route::default() };
        }
    }

    /// A banner that stands in for the panel is left alone.
    fn retry_up_to(&mut self, most: u8) {
        for route in
            self.routes.values_mut().filter(|route| route.banner == Attempt::Failed && route.retries < most)
        {
            route.retries += 1;
            route.banner = Attempt::Doubted;
            if route.panel == Attempt::Failed {
                route.panel = Attempt::Doubted;
            }
        }
    }

    fn record(&mut self, pop_up: PopUp, keys: &[Key], attempt: Attempt) {
        for (_, route) in self.routes.iter_mut().filter(|(key, _)| keys.contains(key)) {
            match pop_up {
                PopUp::Panel => route.panel = attempt,
                PopUp::Banner => route.banner = attempt,
            }
        }
    }
}

impl Route {
    fn linger(&mut self, until: Option<Instant>, now: Instant) {
        self.has_lingered = until.is_some_and(|until| until <= now);
        self.lingers_until = until.filter(|_| !self.has_lingered);
    }
}

/// Only a finished turn leaves by itself. A summary is for a user who may not be looking yet.
fn end_of_stay(alert: &Alert, linger: Linger, now: Instant) -> Option<Instant> {
    match linger {
        Linger::For(stay) if alert.kind == State::YourTurn && alert.occasion == Occasion::Handoff => {
            now.checked_add(stay)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests;
