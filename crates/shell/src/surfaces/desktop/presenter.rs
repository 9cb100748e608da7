//! The desktop's one loop: wait for something to happen, then bring every surface up to date.

use std::mem;
use std::pin::pin;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::task::{JoinSet, LocalSet, spawn_blocking, spawn_local};
use tokio::time::Instant;
use tracing::info;

use super::list::List;
use super::logins::Logins;
use super::messages::{Action, Appearance, Event, Events, Gesture, until};
use super::perform::Errand;
use super::pop_ups::PopUps;
use super::sample::Sample;
use super::system::{self, Lookout};
use super::tray::{Host, Tray};
use super::{checks, greeting, route};
use crate::pipeline::{Monitor, View};
use crate::storage::autostart;
use crate::storage::settings::Theme;
use crate::surfaces::screen::{Backstage, Order, Reach};
use crate::system::login::Login;

/// Shows what `monitor` sees until the user quits or `stop` fires, then takes it all off the screen.
pub async fn present(host: Host, monitor: Monitor, backstage: Backstage, stop: impl Future<Output = ()>) {
    let (Backstage { mut orders, reach }, (events, mut inbox)) = (backstage, mpsc::unbounded_channel());
    let (mut views, mut stop) = (monitor.view(), pin!(stop));
    let mut presenter = Presenter::new(host, monitor, Events(events), reach);
    let run = async {
        presenter.settle_in();
        loop {
            let view = views.borrow_and_update().clone();
            let deadline = presenter.reconcile(view, Instant::now());
            let event = tokio::select! {
                () = &mut stop => Event::Asked(Action::Quit),
                changed = views.changed() => changed.map_or(Event::Asked(Action::Quit), |()| Event::Changed),
                Some(event) = inbox.recv() => event,
                event = presenter.pop_ups.panel.next() => event,
                event = presenter.list.next() => event,
                Some(order) = orders.recv() => presenter.obey(order).await,
                () = presenter.lookout.answer() => presenter.take_stock().await,
                () = until(deadline) => Event::Changed,
            };
            match event {
                Event::Asked(Action::Quit) => break presenter.pop_ups.banners.withdraw_all().await,
                event => presenter.handle(event),
            }
        }
    };
    LocalSet::new().run_until(run).await;
}

/// How often the ages in the menu are rewritten, while there are any.
const TICK: Duration = Duration::from_secs(30);
/// How often Do Not Disturb is read again, while it holds an alert.
const HELD_TICK: Duration = Duration::from_secs(3);
/// A token that is older than this came with another click.
const TOKEN_LIFE: Duration = Duration::from_secs(2);

struct Presenter {
    monitor: Monitor,
    events: Events,
    reach: watch::Sender<Reach>,
    view: View,
    pop_ups: PopUps,
    tray: Tray,
    list: List,
    lookout: Lookout,
    logins: Logins,
    /// Empty once the session bus has ended.
    services: JoinSet<()>,
    greeting: JoinSet<()>,
    token: Option<(Instant, String)>,
    ticked_at: Instant,
}

impl Presenter {
    fn new(host: Host, monitor: Monitor, events: Events, reach: watch::Sender<Reach>) -> Presenter {
        Presenter {
            monitor,
            reach,
            view: View::default(),
            pop_ups: PopUps::new(events.clone()),
            tray: Tray::new(host, events.clone()),
            list: List::default(),
            lookout: Lookout::default(),
            logins: Logins::default(),
            services: JoinSet::new(),
            greeting: JoinSet::new(),
            token: None,
            ticked_at: Instant::now(),
            events,
        }
    }

    /// Returns when it must be called again although nothing has happened.
    fn reconcile(&mut self, view: View, now: Instant) -> Option<Instant> {
        self.prepare(view, now);
        let theme = self.theme();
        let unshown = self.pop_ups.show(&self.view, &self.lookout, &self.list, theme, now);
        self.tray.show(&self.view, now);
        self.list.show(&self.view.snapshot, theme);
        let reach = Reach { has_desktop: self.lookout.known.has_desktop, unshown };
        self.reach.send_if_modified(|told| mem::replace(told, reach) != *told);
        let deadlines = [
            self.pop_ups.deadline(),
            self.next_tick(),
            self.tray.deadline(),
            self.lookout.awaited_until(now),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// Takes in the view and the time, and starts what an alert will need.
    fn prepare(&mut self, view: View, now: Instant) {
        let before = mem::replace(&mut self.view, view);
        let View { snapshot, alerts, settings, .. } = &self.view;
        let is_known = |key: &_| before.snapshot.waiting().any(|session| session.key == *key);
        let expects_alert =
            !snapshot.paused && snapshot.waiting().any(|session| !session.backlog && !is_known(&session.key));
        if expects_alert && route::prefers_panel(settings.desktop.surface, &self.lookout.known) {
            let theme = self.theme();
            self.pop_ups.panel.get_ready(settings.alerts.confirm, theme);
        }
        let ticks = self.next_tick().is_some_and(|tick| tick <= now);
        if ticks {
            self.ticked_at = now;
            self.pop_ups.router.retry();
        }
        // The look that is taken while a handoff is confirmed serves its alert too.
        if expects_alert {
            self.lookout.look();
        } else if !alerts.is_empty() && (ticks || *alerts != before.alerts) {
            self.lookout.refresh();
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Changed => {}
            Event::ServicesChanged => {
                self.lookout.look();
                self.pop_ups.router.retry_on_news();
            }
            Event::Asked(Action::ShowList) => self.open_list(),
            Event::Asked(action)
                if self.pop_ups.sample.take_if(|sample| sample.is_answered_by(&action)).is_some() => {}
            Event::Asked(action) => {
                let token = self.token.take().filter(|(came, _)| came.elapsed() < TOKEN_LIFE);
                let (monitor, events) = (self.monitor.clone(), self.events.clone());
                spawn_local(Errand { monitor, events, activation_token: token.unzip().1 }.run(action));
            }
            Event::Token(token) => self.token = Some((Instant::now(), token)),
            Event::IconShown => self.tray.watch_visits(),
            Event::Tray(gesture) => {
                if matches!(gesture, Gesture::MenuOpened) {
                    self.read_autostart();
                }
                self.tray.hear(gesture, Instant::now());
            }
            Event::Shown(pop_up, keys) => self.pop_ups.record(pop_up, &keys, true),
            Event::Failed(pop_up, keys) => self.pop_ups.record(pop_up, &keys, false),
            Event::StartsAtLogin(on) => self.tray.starts_at_login = on,
            Event::Notice(text) if self.list.is_in_use() => self.list.notice(text),
            Event::Notice(text) if self.lookout.known.do_not_disturb => self.handle(Event::ListNotice(text)),
            Event::Notice(text) => self.pop_ups.notice = Some((Instant::now(), text)),
            Event::ListNotice(text) => {
                self.pop_ups.notice = None;
                self.open_list();
                self.list.notice(text);
            }
        }
    }

    async fn obey(&mut self, order: Order) -> Event {
        match order {
            Order::SecondStart(login) | Order::Follow(login) if self.would_move_to(&login).await => {
                self.move_to(&login);
            }
            Order::SecondStart(_) => self.open_list(),
            Order::Follow(_) => self.lookout.refresh(),
            Order::Test(reply) => {
                self.lookout.refresh();
                self.pop_ups.sample = Some(Sample::new(reply, self.view.settings.alerts.details));
            }
            Order::Check(login, reply) => {
                let checks = checks::checks_for(login, self.pop_ups.panel.failure.clone());
                spawn_local(async { reply.send(checks.await) });
            }
        }
        Event::Changed
    }

    /// Acts on what the lookout has just learned.
    async fn take_stock(&mut self) -> Event {
        while self.services.try_join_next().is_some() {}
        if self.lookout.known.has_bus && self.services.is_empty() {
            self.join_bus();
        } else if !self.lookout.known.has_desktop
            && let Some(login) = self.logins.way_back().await
        {
            self.move_to(&login);
        }
        Event::Changed
    }

    /// A new login can have the very variables of the one that has ended.
    async fn would_move_to(&self, login: &Login) -> bool {
        Logins::calls_for_a_move(login).await
            || (!self.lookout.known.has_desktop && system::vitals(login).await.display_answers)
    }

    fn move_to(&mut self, login: &Login) {
        info!(target: "desktop", "moving to another login");
        self.pop_ups.start_over();
        self.list = List::default();
        self.logins.enter(login);
        self.settle_in();
    }

    /// Begins on the desktop that the process is in.
    fn settle_in(&mut self) {
        self.lookout = Lookout::default();
        // Until the look has answered.
        self.lookout.known.has_desktop = Login::here().has_display();
        self.lookout.look();
        self.join_bus();
        self.read_autostart();
        self.greeting = JoinSet::new();
        self.greeting.spawn_local(greeting::look_for_tray(self.events.clone()));
    }

    fn join_bus(&mut self) {
        self.services = JoinSet::new();
        self.services.spawn_local(system::watch_services(self.events.clone()));
        self.tray.renew();
    }

    fn open_list(&mut self) {
        self.lookout.refresh();
        self.list.open(&self.view.snapshot, self.theme());
    }

    fn read_autostart(&self) {
        let events = self.events.clone();
        spawn_blocking(move || autostart::is_on().map(|on| events.send(Event::StartsAtLogin(on))));
    }

    fn theme(&self) -> Appearance {
        match self.view.settings.desktop.theme {
            Theme::Auto => self.lookout.known.appearance,
            Theme::Light => Appearance::Light,
            Theme::Dark => Appearance::Dark,
        }
    }

    /// With no session there is nothing to wake for.
    fn next_tick(&self) -> Option<Instant> {
        let is_holding = self.lookout.known.do_not_disturb && !self.view.alerts.is_empty();
        let period = if is_holding { HELD_TICK } else { TICK };
        (!self.view.snapshot.sessions.is_empty()).then(|| self.ticked_at + period)
    }
}
