use std::path::{Path, PathBuf};
use std::sync::Arc;

use adapters::Provider;
use ractor::ActorRef;
use watcher::{Area, Changes, Inbox, Interest, Now, Steady, Watcher};

use super::{ToParser, ToReminders};
use crate::pipeline::actor::{Address, Stage};
use crate::pipeline::part::Part;
use crate::pipeline::rim::NoWatches;
use crate::pipeline::supervisor::Order;
use crate::pipeline::wiring::{Mode, Topic, Wiring};

pub(crate) enum ToWatcher {
    /// The inbox has something.
    Wake,
    Follow(Interest),
    StartOver,
}

pub(super) struct WatcherStage {
    wiring: Arc<Wiring>,
    part: Part,
    watcher: Watcher,
    deliver: Box<dyn Fn(Changes) + Send>,
}

impl WatcherStage {
    pub(super) fn of_provider(wiring: Arc<Wiring>, provider: Provider) -> WatcherStage {
        let (areas, parser) = (wiring.places(provider).areas(provider), wiring.parsers[&provider].clone());
        let address = wiring.watchers[&provider].clone();
        let deliver = move |changes| parser.send(ToParser::Changes(changes));
        WatcherStage::new(wiring, Part::Watcher(provider), areas, address, deliver)
    }

    pub(super) fn of_own_files(
        wiring: Arc<Wiring>,
        address: Address<ToWatcher>,
        supervisor: ActorRef<Order>,
    ) -> WatcherStage {
        let (settings, state) = (wiring.folders.settings_file(), wiring.folders.state_file());
        let area = |file: &Path| Area {
            folder: file.parent().map(PathBuf::from).unwrap_or_default(),
            depth: 0,
            accepts: |name| matches!(name, "config.toml" | "state.json"),
            is_never_cold: true,
        };
        let (areas, reminders) = (vec![area(&settings), area(&state)], wiring.reminders.clone());
        let deliver = move |changes: Changes| {
            if changes.paths.contains(&settings) {
                supervisor.send_message(Order::SettingsChanged).ok();
            }
            if changes.paths.contains(&state) {
                reminders.send(ToReminders::Refresh);
            }
        };
        WatcherStage::new(wiring, Part::Settings, areas, address, deliver)
    }

    fn new(
        wiring: Arc<Wiring>,
        part: Part,
        areas: Vec<Area>,
        address: Address<ToWatcher>,
        deliver: impl Fn(Changes) + Send + 'static,
    ) -> WatcherStage {
        let inbox = Inbox::new(move || address.send(ToWatcher::Wake));
        let watches = if wiring.mode == Mode::Once {
            Box::new(NoWatches)
        } else {
            wiring.rim.watches(&areas, inbox.clone())
        };
        let settings = wiring.settings();
        let watcher = Watcher::new(areas, settings.ageing.horizon(), settings.watch, inbox, watches);
        WatcherStage { wiring, part, watcher, deliver: Box::new(deliver) }
    }
}

impl Stage for WatcherStage {
    type Message = ToWatcher;

    fn handle(&mut self, message: ToWatcher, _: Now) {
        match message {
            ToWatcher::Wake => {}
            ToWatcher::Follow(interest) => self.watcher.follow(interest),
            ToWatcher::StartOver => self.watcher.start_over(),
        }
    }

    fn advance(&mut self, now: Now) -> Option<Steady> {
        if let Some(changes) = self.watcher.scan(now) {
            if changes.is_complete {
                tracing::info!("a full scan found {} warm files", changes.paths.len());
            }
            let trouble = (!changes.troubles.is_empty()).then(|| changes.troubles.join(" "));
            self.wiring.set_problem(Topic::Watching(self.part.clone()), trouble);
            (self.deliver)(changes);
        }
        Some(self.watcher.rest(now))
    }
}
