//! The ways into and out of the pipeline, which last for as long as it does.

use std::sync::Arc;

use notifier::Notice;
use tokio::sync::{broadcast, watch};

use crate::pipeline::address::{Address, Outlet};
use crate::pipeline::problems::{Problems, Topic};
use crate::pipeline::stages::aggregator::ToAggregator;
use crate::pipeline::stages::reminders::ToReminders;
use crate::pipeline::view::View;
use crate::storage::settings::Settings;

/// How many alerts and retractions a reader may fall behind before it is cut off.
const NOTICE_BACKLOG: usize = 1024;

/// Held by the supervisor and by [`Monitor`](crate::pipeline::Monitor). No stage has it.
#[derive(Clone)]
pub struct Doors {
    pub aggregator: Address<ToAggregator>,
    pub reminders: Address<ToReminders>,
    pub problems: Problems,
    pub view: watch::Sender<View>,
    /// Boxed, since the whole backlog is set aside at the start.
    pub notices: broadcast::Sender<Box<Notice>>,
    pub own_files_scanned: watch::Sender<()>,
    settings: [Outlet<Arc<Settings>>; 2],
}

impl Doors {
    pub fn new(settings: Settings) -> Doors {
        let (aggregator, reminders) = (Address::default(), Address::default());
        let doors = Doors {
            // These are the first outlets, so a restarted actor has its settings before anything else.
            settings: [aggregator.outlet(ToAggregator::Configure), reminders.outlet(ToReminders::Configure)],
            problems: Problems::new(aggregator.outlet(ToAggregator::Problems)),
            aggregator,
            reminders,
            view: watch::Sender::default(),
            own_files_scanned: watch::Sender::default(),
            notices: broadcast::Sender::new(NOTICE_BACKLOG),
        };
        doors.configure(Arc::new(settings));
        doors
    }

    pub(super) fn settings(&self) -> Arc<Settings> {
        self.view.borrow().settings.clone()
    }

    pub(super) fn configure(&self, settings: Arc<Settings>) {
        let mistakes = (!settings.mistakes.is_empty()).then(|| settings.mistakes.join(" "));
        self.problems.set(Topic::Settings, mistakes);
        self.settings.iter().for_each(|outlet| outlet.send(settings.clone()));
        self.view.send_modify(|view| view.settings = settings);
    }
}
