//! The desktop's one loop: wait for something to happen, then bring every surface up to date.

use std::mem;
use std::pin::pin;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::{LocalSet, spawn_blocking, spawn_local};
use tokio::time::{Instant, timeout};
use tracing::info;

use super::action::Action;
use super::banner::{self, Banners};
use super::event::{Event, Events, until};
use super::list::List;
use super::panel::Panel;
use super::perform::perform;
use super::route::Router;
use super::system::{self, Surroundings};
use super::tray::{Host, Tray};
use super::window::protocol::Appearance;
use super::{greeting, sound};
use crate::pipeline::{Monitor, View};
use crate::storage::autostart;
use crate::storage::settings::{Surface, Theme};
use crate::surfaces::screen::{Backstage, Order};

/// Shows what `monitor` sees until the user quits or `stop` fires, then takes it all off the screen.
pub async fn present(host: Host, monitor: Monitor, mut backstage: Backstage, stop: impl Future<Output = ()>) {
    let (events, mut inbox) = mpsc::unbounded_channel();
    let (mut views, mut stop) = (monitor.view(), pin!(stop));
    let mut presenter = Presenter::new(host, monitor, Events(events));
    backstage.reach.send_modify(|reach| reach.has_desktop = system::has_display());
    let run = async {
        spawn_local(greeting::look_for_tray(presenter.events.clone()));
        loop {
            let view = views.borrow_and_update().clone();
            presenter.reconcile(view).await;
            let deadline = presenter.deadline();
            let event = tokio::select! {
                () = &mut stop => Event::Asked(Action::Quit),
                Some(Order::SecondStart(_)) = backstage.orders.recv() => Event::Asked(Action::ShowList),
                changed = views.changed() => changed.map_or(Event::Asked(Action::Quit), |()| Event::Changed),
                Some(event) = inbox.recv() => event,
                event = presenter.panel.next() => event,
                action = presenter.list.next() => Event::Asked(action),
                () = until(deadline) => Event::Changed,
            };
            match event {
                Event::Asked(Action::Quit) => break presenter.banners.close().await,
                event => presenter.handle(event).await,
            }
        }
    };
    LocalSet::new().run_until(run).await;
}

/// How often the ages in the menu are rewritten, while there are any.
const TICK: Duration = Duration::from_secs(30);
/// How long a look at the surroundings may take, and how long it is good for.
const GLANCE: Duration = Duration::from_millis(500);
const FRESH: Duration = Duration::from_secs(1);
/// How often Do Not Disturb is read again, while it holds an alert.
const HELD_TICK: Duration = Duration::from_secs(3);

struct Presenter {
    monitor: Monitor,
    events: Events,
    host: Host,
    router: Router,
    tray: Tray,
    panel: Panel,
    banners: Banners,
    list: List,
    view: View,
    surroundings: Surroundings,
    looked_at: Option<Instant>,
    ticked_at: Instant,
    starts_at_login: bool,
}

impl Presenter {
    fn new(host: Host, monitor: Monitor, events: Events) -> Presenter {
        Presenter {
            monitor,
            host,
            banners: Banners::new(events.clone()),
            events,
            router: Router::default(),
            tray: Tray::default(),
            panel: Panel::default(),
            list: List::default(),
            view: View::default(),
            surroundings: Surroundings::default(),
            looked_at: None,
            ticked_at: Instant::now(),
            starts_at_login: autostart::is_on().unwrap_or(false),
        }
    }

    async fn reconcile(&mut self, view: View) {
        let before = mem::replace(&mut self.view, view.clone());
        let (settings, now) = (&view.settings, Instant::now());
        let is_known = |key: &_| before.snapshot.waiting().any(|session| session.key == *key);
        let expects_alert = !view.snapshot.paused
            && view.snapshot.waiting().any(|session| !session.backlog && !is_known(&session.key));
        if expects_alert && settings.desktop.surface != Surface::Banner {
            self.panel.get_ready(settings.alerts.confirm, self.theme());
        }

        let ticks = self.next_tick().is_some_and(|tick| tick <= now);
        if ticks {
            self.ticked_at = now;
            self.router.retry();
            self.starts_at_login = autostart::is_on().unwrap_or(false);
        }
        if let Some(model) = self.tray.update(&view, self.starts_at_login, now) {
            self.host.show(model, &self.events);
        }
        // The look taken while a handoff was confirmed serves its alert too.
        let is_stale = self.looked_at.is_none_or(|then| now > then + FRESH);
        if expects_alert || (is_stale && !view.alerts.is_empty() && (ticks || view.alerts != before.alerts)) {
            self.look_around().await;
        }

        let plan = self.router.plan(&view.alerts, &settings.desktop, self.surroundings.do_not_disturb);
        self.panel.show(plan.panel, self.theme());
        self.banners.show(plan.banners);
        if let Some(kind) = plan.sound {
            spawn_local(sound::play(kind));
        }
        self.list.show(&view.snapshot, self.theme());
    }

    async fn handle(&mut self, event: Event) {
        match event {
            Event::Changed => {}
            Event::Asked(Action::ShowList) => self.open_list().await,
            Event::Asked(action) => {
                spawn_local(perform(action, self.monitor.clone(), self.events.clone()));
            }
            Event::Tray(gesture) => {
                if let Some(action) = self.tray.interpret(gesture, Instant::now()) {
                    self.events.send(Event::Asked(action));
                }
            }
            Event::Failed(pop_up, keys) => keys.iter().for_each(|key| self.router.failed(pop_up, key)),
            Event::StartsAtLogin(on) => self.starts_at_login = on,
            Event::Notice(text) if self.list.is_open() => self.list.notice(text),
            Event::Notice(text) => {
                let events = self.events.clone();
                spawn_local(async move {
                    if banner::notice(text.clone()).await.is_err() {
                        events.send(Event::ListNotice(text));
                    }
                });
            }
            Event::ListNotice(text) => {
                self.open_list().await;
                self.list.notice(text);
            }
        }
    }

    async fn open_list(&mut self) {
        self.look_around().await;
        self.list.open(&self.view.snapshot, self.theme());
    }

    /// Reads Do Not Disturb and the system's theme. A system that does not answer holds no alert back.
    async fn look_around(&mut self) {
        let seen = timeout(GLANCE, spawn_blocking(system::surroundings)).await;
        let seen = seen.ok().and_then(Result::ok).unwrap_or_default();
        if seen.do_not_disturb != self.surroundings.do_not_disturb {
            info!(target: "desktop", on = seen.do_not_disturb, "Do Not Disturb has changed");
        }
        (self.surroundings, self.looked_at) = (seen, Some(Instant::now()));
    }

    fn theme(&self) -> Appearance {
        match self.view.settings.desktop.theme {
            Theme::Auto => self.surroundings.appearance,
            Theme::Light => Appearance::Light,
            Theme::Dark => Appearance::Dark,
        }
    }

    /// With no session there is nothing to wake for.
    fn next_tick(&self) -> Option<Instant> {
        let is_holding = self.surroundings.do_not_disturb && !self.view.alerts.is_empty();
        let period = if is_holding { HELD_TICK } else { TICK };
        (!self.view.snapshot.sessions.is_empty()).then(|| self.ticked_at + period)
    }

    fn deadline(&self) -> Option<Instant> {
        self.next_tick().into_iter().chain(self.tray.deadline()).min()
    }
}
