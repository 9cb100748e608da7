//! The tray icon and its menu as a surface. `state` decides what they show and what a click means, and
//! `native` shows it, on the thread that `host` provides.

#[cfg_attr(any(target_os = "macos", windows), path = "event_loop.rs")]
#[cfg_attr(all(unix, not(target_os = "macos")), path = "thread.rs")]
mod host;
mod menu;
mod native;
#[cfg(target_os = "macos")]
mod reopen;
mod state;
#[cfg(test)]
mod tests;
#[cfg(all(unix, not(target_os = "macos")))]
mod visits;

use tokio::task::JoinSet;
use tokio::time::Instant;

pub use self::host::{Host, host};
use self::state::{Model, State};
use super::messages::{Event, Events, Gesture};
use crate::pipeline::View;

pub struct Tray {
    pub starts_at_login: bool,
    state: State,
    host: Host,
    events: Events,
    visits: JoinSet<()>,
}

impl Tray {
    pub fn new(host: Host, events: Events) -> Tray {
        Tray { starts_at_login: false, state: State::default(), host, events, visits: JoinSet::new() }
    }

    pub fn show(&mut self, view: &View, now: Instant) {
        if let Some(model) = self.state.update(view, self.starts_at_login, now) {
            self.host.show(model, &self.events);
        }
    }

    pub fn hear(&mut self, gesture: Gesture, now: Instant) {
        if let Some(action) = self.state.interpret(gesture, now) {
            self.events.send(Event::Asked(action));
        }
    }

    /// Moves the icon to the session bus that the process is on now.
    pub fn renew(&mut self) {
        (self.state, self.visits) = Default::default();
        self.host.renew();
    }

    /// Call it once the icon is there.
    pub fn watch_visits(&mut self) {
        self.visits = JoinSet::new();
        #[cfg(all(unix, not(target_os = "macos")))]
        self.visits.spawn_local({
            let watching = visits::watch(self.events.clone());
            async {
                if let Err(error) = watching.await {
                    tracing::warn!(target: "desktop", "rows may move in the open menu: {error}");
                }
            }
        });
    }

    /// When `show` has something to do although nothing has changed.
    pub fn deadline(&self) -> Option<Instant> {
        self.state.open_until
    }
}
