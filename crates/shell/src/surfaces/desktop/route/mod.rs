//! Which surface shows which alert. A plain state machine: the surfaces do as its [`Plan`] says.

use std::collections::HashMap;

use aggregator::{Key, State};
use notifier::Alert;

use crate::storage::settings::{Desktop, Surface};

#[derive(Default)]
pub struct Router {
    routes: HashMap<Key, Route>,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// The panel's queue.
    pub panel: Vec<Alert>,
    /// One banner each: the system queues those itself.
    pub banners: Vec<Alert>,
    /// Play this kind's sound now.
    pub sound: Option<State>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PopUp {
    Panel,
    Banner,
}

/// What has happened to one alert.
#[derive(Default)]
struct Route {
    announced: bool,
    panel_failed: bool,
    banner_failed: bool,
    retries: u8,
}

/// Enough for a desktop that is still starting, and finite for a machine that has none.
const RETRIES: u8 = 3;

impl Router {
    pub fn plan(&mut self, alerts: &[Alert], settings: &Desktop, do_not_disturb: bool) -> Plan {
        self.routes.retain(|key, _| alerts.iter().any(|alert| alert.key == *key));
        let mut plan = Plan::default();
        if do_not_disturb {
            return plan;
        }
        for alert in alerts {
            let route = self.routes.entry(alert.key.clone()).or_default();
            if !route.panel_failed && (settings.surface != Surface::Banner || route.banner_failed) {
                plan.panel.push(alert.clone());
            }
            let wants_banner = matches!(settings.surface, Surface::Banner | Surface::Both);
            if !route.banner_failed && (wants_banner || route.panel_failed) {
                plan.banners.push(alert.clone());
            }
            if settings.sound && !route.announced {
                plan.sound = plan.sound.max(Some(alert.kind));
            }
            route.announced = true;
        }
        plan
    }

    /// A failure counts against one alert only, so the next handoff tries the preferred surface again.
    pub fn failed(&mut self, pop_up: PopUp, key: &Key) {
        let Some(route) = self.routes.get_mut(key) else { return };
        match pop_up {
            PopUp::Panel => route.panel_failed = true,
            PopUp::Banner => route.banner_failed = true,
        }
    }

    /// Gives the alerts that nothing could show another chance.
    pub fn retry(&mut self) {
        for route in self.routes.values_mut() {
            if route.panel_failed && route.banner_failed && route.retries < RETRIES {
                *route = Route { announced: true, retries: route.retries + 1, ..Route::default() };
            }
        }
    }
}

#[cfg(test)]
mod tests;
