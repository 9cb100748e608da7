//! What each of the actors that always run is given.

use std::sync::Arc;

use tokio::sync::oneshot;
use watcher::Area;

use super::child::Recipe;
use super::{Doors, Supervisor, ToSupervisor};
use crate::pipeline::actor::{Kept, Role};
use crate::pipeline::mode::Mode;
use crate::pipeline::rim::Eventually;
use crate::pipeline::stages::aggregator::{self, ToAggregator};
use crate::pipeline::stages::archive::Archive;
use crate::pipeline::stages::lookout::Plan;
use crate::pipeline::stages::{own_files, reminders};
use crate::pipeline::worker::Worker;
use crate::storage::history::History;
use crate::storage::state::Store;

impl Supervisor {
    pub(super) fn reminders(&self) -> Recipe {
        let Doors { reminders: address, aggregator, view, notices, problems, .. } = self.doors.clone();
        let supervisor = self.address.clone();
        let look_again = move |provider| -> Eventually<()> {
            let ((done, is_done), aggregator) = (oneshot::channel(), aggregator.clone());
            supervisor.send(ToSupervisor::LookAgain(provider, done));
            Box::pin(async move {
                is_done.await.ok();
                aggregator.call(ToAggregator::CatchUp).await.ok();
            })
        };
        let setup = reminders::Setup {
            myself: address.clone(),
            mode: self.mode,
            memory: Kept::default(),
            archive: Archive::new(
                Store::new(self.folders.state_file()),
                History::in_folder(&self.folders.state()),
                self.rim.clone(),
                problems,
            ),
            responses: self.responses.clone(),
            view,
            notices,
            rim: self.rim.clone(),
            look_again: Arc::new(look_again),
        };
        Recipe::Reminders(Role { address, setup })
    }

    pub(super) fn aggregator(&self) -> Recipe {
        let setup = aggregator::Setup {
            board: Kept::default(),
            publisher: self.publisher.clone(),
            has_remotes: self.mode.has_remotes(),
        };
        Recipe::Aggregator(Role { address: self.doors.aggregator.clone(), setup })
    }

    pub(super) fn own_files(&self) -> Recipe {
        let (address, supervisor) = (self.own_files.clone(), self.address.clone());
        let worker = Worker::new("yourturn", &*self.rim, self.doors.problems.clone());
        let setup = own_files::Setup {
            myself: address.clone(),
            folders: self.folders.clone(),
            view: self.doors.view.subscribe(),
            lookout: self.lookout(own_files::areas(&self.folders, self.mode == Mode::Resident), worker),
            scanned: self.doors.own_files_scanned.clone(),
            found: Arc::new(move |finding| supervisor.send(ToSupervisor::Notice(finding))),
        };
        Recipe::OwnFiles(Role { address, setup })
    }

    pub(super) fn lookout(&self, areas: Vec<Area>, worker: Worker) -> Plan {
        let settings = self.doors.settings();
        Plan {
            areas,
            horizon: settings.ageing.horizon(),
            timing: settings.watch,
            events: self.mode.runs_on().then(|| self.rim.clone()),
            worker,
            problems: self.doors.problems.clone(),
        }
    }
}
