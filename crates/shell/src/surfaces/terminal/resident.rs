//! The monitor's side: two loops, each of which brings the terminals up to date when the view changes.
//!
//! They are apart so that pushing marks holds up no alert.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use aggregator::State;
use jiff::Timestamp;
use notifier::Alert;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::{info, warn};

use super::announcer::{Announcer, Write};
use super::audience::Audience;
use super::marks::{Marks, SURVEY};
use crate::inbox::Inbox;
use crate::open::Lookout;
use crate::pipeline::{Monitor, View};
use crate::surfaces::screen::Reach;
use crate::system::stop::Stop;
use crate::terminals::machine::{self, Step, ThisMachine, tty};
use crate::terminals::tmux::Server;

/// How often the segment is worded again while it says how long a session has been blocked.
const TICK: Duration = Duration::from_secs(30);
/// A burst of changes is pushed to tmux as one.
const REST: Duration = Duration::from_millis(200);
/// One list of clients serves a burst of alerts.
const BURST: Duration = Duration::from_millis(100);
/// tmux refuses a call of more than 16 kB.
const COMMANDS_PER_CALL: usize = 100;

/// The servers that `yourturn tmux` has set up. Those of an earlier monitor are found by their sessions.
#[derive(Clone, Default)]
pub struct TmuxServers(watch::Sender<BTreeSet<Server>>);

impl TmuxServers {
    /// Also for one that is known, since a new server may have taken its socket.
    pub fn add(&self, server: Server) {
        self.0.send_modify(|servers| _ = servers.insert(server));
    }
}

/// When it is asked to stop, it takes back what it has shown.
pub async fn run(monitor: Monitor, servers: TmuxServers, reach: watch::Receiver<Reach>, stop: Stop) {
    let lookout = Arc::<Lookout>::default();
    tokio::join!(
        announce(monitor.view(), reach, &servers, lookout.clone(), stop.asked()),
        mark(monitor.view(), &servers, lookout, stop.asked()),
    );
}

async fn announce(
    mut views: watch::Receiver<View>,
    mut reach: watch::Receiver<Reach>,
    servers: &TmuxServers,
    lookout: Arc<Lookout>,
    stop: impl Future<Output = ()>,
) -> Option<()> {
    let (mut announcer, mut stop) = (Announcer::new(Timestamp::now()), pin!(stop));
    let mut last: (Arc<[Alert]>, Reach) = Default::default();
    loop {
        let view = views.borrow_and_update().clone();
        let wanted = (view.alerts.clone(), reach.borrow_and_update().clone());
        if wanted != last {
            let (reach, servers, lookout) = (wanted.1.clone(), servers.0.borrow().clone(), lookout.clone());
            let work = move || {
                let audience = Audience {
                    facts: &ThisMachine::remembering(BURST),
                    setting: view.settings.terminal.notify,
                };
                send(announcer.reconcile(&view.alerts, &reach, Timestamp::now(), |alert| {
                    let place =
                        view.snapshot.find(&alert.thread()).and_then(|session| lookout.place(session));
                    audience.of(place.as_ref(), &servers)
                }));
                announcer
            };
            (announcer, last) = (spawn_blocking(work).await.ok()?, wanted);
        }
        tokio::select! {
            () = &mut stop => return spawn_blocking(|| send(announcer.close())).await.ok(),
            Ok(()) = views.changed() => {}
            Ok(()) = reach.changed() => {}
        }
    }
}

fn send(writes: Vec<Write>) {
    for (device, text) in writes {
        match tty::write(&device, &text) {
            Ok(()) => info!(target: "terminal", "wrote to {}", device.display()),
            Err(error) => info!(target: "terminal", "cannot write to {}: {error:#}", device.display()),
        }
    }
}

async fn mark(
    mut views: watch::Receiver<View>,
    servers: &TmuxServers,
    lookout: Arc<Lookout>,
    stop: impl Future<Output = ()>,
) -> Option<()> {
    let (mut added, mut stop) = (servers.0.subscribe(), pin!(stop));
    let mut marker = Marker { lookout, servers: BTreeMap::new() };
    added.mark_changed();
    loop {
        if added.has_changed().ok()? {
            marker
                .servers
                .extend(added.borrow_and_update().iter().map(|server| (server.clone(), Pushed::Nothing)));
        }
        let inbox = Inbox::new(views.borrow_and_update().snapshot.clone());
        let is_blocked = inbox.rows.iter().any(|row| row.tone == State::NeedsInput);
        let work = move || {
            marker.update(&inbox);
            marker
        };
        marker = spawn_blocking(work).await.ok()?;
        servers.0.send_if_modified(|known| {
            known.extend(marker.set_up().cloned());
            false
        });
        let ticks = is_blocked && marker.set_up().next().is_some();
        let change = async {
            sleep(REST).await;
            tokio::select! {
                Ok(()) = views.changed() => {}
                Ok(()) = added.changed() => added.mark_changed(),
                () = sleep(TICK), if ticks => {}
            }
        };
        tokio::select! {
            () = &mut stop => return spawn_blocking(move || marker.clear()).await.ok(),
            () = change => {}
        }
    }
}

struct Marker {
    lookout: Arc<Lookout>,
    servers: BTreeMap<Server, Pushed>,
}

#[derive(PartialEq)]
enum Pushed {
    /// Or the server did not answer. It is tried at the next change.
    Nothing,
    Marks(Marks),
    /// It has not been set up, or it has ended.
    Unwanted,
}

impl Marker {
    fn update(&mut self, inbox: &Inbox) {
        let rows = inbox.rows.iter().filter(|row| row.tone != State::Idle);
        let places: Vec<_> =
            rows.filter_map(|row| Some((self.lookout.place(&row.session)?, row.tone))).collect();
        for server in places.iter().filter_map(|(place, _)| place.tmux()) {
            self.servers.entry(server.clone()).or_insert(Pushed::Nothing);
        }
        for (server, pushed) in self.servers.iter_mut().filter(|(_, pushed)| **pushed != Pushed::Unwanted) {
            let its_own = places.iter().filter(|(place, _)| place.tmux() == Some(server));
            let marks = Marks::new(
                inbox,
                its_own.map(|(place, tone)| (place.root, *tone)).collect(),
                Timestamp::now(),
            );
            if !matches!(pushed, Pushed::Marks(last) if *last == marks) {
                *pushed = push(server, marks);
            }
        }
    }

    fn set_up(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|(_, pushed)| matches!(pushed, Pushed::Marks(_))).map(|(server, _)| server)
    }

    fn clear(self) {
        self.set_up().for_each(|server| _ = push(server, Marks::default()));
    }
}

fn push(server: &Server, marks: Marks) -> Pushed {
    let facts = ThisMachine::default();
    let Some(survey) = server.ask(&facts, SURVEY) else {
        return if server.is_running(&facts) { Pushed::Nothing } else { Pushed::Unwanted };
    };
    let Some(commands) = marks.commands(&survey) else { return Pushed::Unwanted };
    match commands
        .chunks(COMMANDS_PER_CALL)
        .try_for_each(|some| machine::perform(&Step::Run(server.call(some))))
    {
        Ok(()) => Pushed::Marks(marks),
        Err(error) => {
            warn!(target: "terminal", "cannot mark tmux's windows: {error:#}");
            Pushed::Nothing
        }
    }
}
