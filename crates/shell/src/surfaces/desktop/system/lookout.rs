//! What is known of the desktop. An answer that is slow or missing leaves the last one standing.

use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;
use tracing::info;

use super::os;
use crate::surfaces::desktop::messages::Appearance;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// A display or a notification daemon is there.
    pub has_desktop: bool,
    /// The session bus answered at the last look.
    pub has_bus: bool,
    pub has_tray: bool,
    pub do_not_disturb: bool,
    pub appearance: Appearance,
    pub banners: BannerService,
}

/// What shows this desktop's banners, where that changes how they are used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BannerService {
    #[default]
    Ordinary,
    /// It keeps three banners for an app, and drops the oldest for a fourth.
    Gnome,
    /// It alone knows the Focus mode, and applies it to a banner and to the banner's sound.
    MacosApp,
}

/// One look at the [`Surroundings`]. None is an answer that did not come.
#[derive(Debug, Clone, Copy, Default)]
pub struct Glance {
    pub has_desktop: Option<bool>,
    pub has_bus: bool,
    pub has_tray: Option<bool>,
    pub do_not_disturb: Option<bool>,
    pub appearance: Option<Appearance>,
    pub banners: Option<BannerService>,
}

/// Takes one look at a time, so that none piles up behind a service that is frozen.
#[derive(Default)]
pub struct Lookout {
    pub known: Surroundings,
    looking: JoinSet<Glance>,
    began: Option<Instant>,
    /// Something has changed since the look that is under way began.
    is_outdated: bool,
}

/// How long a new alert waits for a look, and how long a look is good for.
const PATIENCE: Duration = Duration::from_secs(1);

impl Lookout {
    /// Looks unless it has just done so.
    pub fn refresh(&mut self) {
        if self.looking.is_empty() && self.began.is_none_or(|began| began.elapsed() > PATIENCE) {
            self.look();
        }
    }

    pub fn look(&mut self) {
        self.is_outdated = !self.looking.is_empty();
        if !self.is_outdated {
            self.began = Some(Instant::now());
            self.looking.spawn_local(os::glance());
        }
    }

    /// Until when the look that is under way is worth waiting for.
    pub fn awaited_until(&self, now: Instant) -> Option<Instant> {
        self.began.map(|began| began + PATIENCE).filter(|&until| now < until && !self.looking.is_empty())
    }

    /// Waits for the look that is under way, or for ever if there is none.
    pub async fn answer(&mut self) {
        let Some(glance) = self.looking.join_next().await else { return std::future::pending().await };
        let before = self.known;
        self.known.learn(glance.unwrap_or_default());
        if self.known.do_not_disturb != before.do_not_disturb {
            info!(target: "desktop", on = self.known.do_not_disturb, "Do Not Disturb has changed");
        }
        if self.is_outdated {
            self.look();
        }
    }
}

impl Surroundings {
    /// As they are now, as far as the system says.
    pub async fn now() -> Surroundings {
        let mut surroundings = Surroundings::default();
        surroundings.learn(os::glance().await);
        surroundings
    }

    fn learn(&mut self, glance: Glance) {
        *self = Surroundings {
            has_desktop: glance.has_desktop.unwrap_or(self.has_desktop),
            has_bus: glance.has_bus,
            has_tray: glance.has_tray.unwrap_or(self.has_tray),
            do_not_disturb: glance.do_not_disturb.unwrap_or(self.do_not_disturb),
            appearance: glance.appearance.unwrap_or(self.appearance),
            banners: glance.banners.unwrap_or(self.banners),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_answer_keeps_the_last_one() {
        let mut known = Surroundings::default();
        for (answer, expected) in [(None, false), (Some(true), true), (None, true), (Some(false), false)] {
            known.learn(Glance { do_not_disturb: answer, ..Glance::default() });
            assert_eq!(known.do_not_disturb, expected, "after {answer:?}");
        }
    }
}
