//! The handle through which everything outside the pipeline sees and steers it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use aggregator::{Board, Key, Snapshot};
use anyhow::Result;
use notifier::Response;
use ractor::{Actor, ActorRef};
use tokio::sync::{oneshot, watch};

use super::events::Events;
use super::mode::Mode;
use super::problems::Topic;
use super::rim::Rim;
use super::stages::aggregator::ToAggregator;
use super::stages::reminders::ToReminders;
use super::supervisor::{Doors, Supervisor, ToSupervisor};
use super::view::View;
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;

/// How long a response waits to reach another machine. After that it is still passed on.
const PASSED_ON_WITHIN: Duration = Duration::from_secs(1);
const LAST_SAVE_WITHIN: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Monitor {
    folders: Arc<Folders>,
    doors: Doors,
    supervisor: ActorRef<ToSupervisor>,
}

impl Monitor {
    /// Returns when the first snapshot is there.
    pub async fn start(
        mode: Mode,
        folders: Folders,
        settings: Settings,
        rim: Arc<dyn Rim>,
    ) -> Result<Monitor> {
        let (folders, doors) = (Arc::new(folders), Doors::new(settings));
        let supervisor = Supervisor::new(mode, folders.clone(), rim, doors.clone());
        let (supervisor, _) = Actor::spawn(None, supervisor, ()).await?;
        doors.view.subscribe().wait_for(View::is_ready).await?;
        Ok(Monitor { folders, doors, supervisor })
    }

    /// All is stored as it changes. This is a last try for what could not be.
    pub async fn save(&self) {
        tokio::time::timeout(LAST_SAVE_WITHIN, self.doors.reminders.call(ToReminders::Save)).await.ok();
    }

    /// Ends every actor where it stands.
    pub async fn stop(&self) {
        self.supervisor.kill_and_wait(None).await.ok();
    }

    pub fn view(&self) -> watch::Receiver<View> {
        self.doors.view.subscribe()
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.doors.view.borrow().snapshot.clone()
    }

    /// Begins with the present snapshot.
    pub fn events(&self) -> Events {
        Events::new(self.view(), self.doors.notices.subscribe())
    }

    /// Changes when one of our own files may have, and at each recovery scan.
    pub fn own_files_scanned(&self) -> watch::Receiver<()> {
        self.doors.own_files_scanned.subscribe()
    }

    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    /// Adds a sentence to the snapshot's `problems`, in place of the last on that topic. None takes it back.
    pub fn set_problem(&self, topic: &'static str, problem: Option<String>) {
        self.doors.problems.set(Topic::Outside(topic), problem);
    }

    /// Watches one more of a provider's roots from now on. Returns when the snapshot has its sessions, or
    /// says why they are late. A root that is watched already costs nothing.
    pub async fn add_root(&self, provider: Provider, root: PathBuf) -> Result<()> {
        let (done, is_done) = oneshot::channel();
        self.supervisor.send_message(ToSupervisor::AddRoot(provider, root, done)).ok();
        is_done.await.ok();
        self.doors.aggregator.call(ToAggregator::CatchUp).await
    }

    /// Returns once the acknowledgement is stored.
    pub async fn acknowledge(&self, keys: Vec<Key>) -> Result<()> {
        self.respond(Response::Acknowledge(keys)).await
    }

    /// Asks the aggregator for what a snapshot leaves out.
    pub async fn inspect<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Board) -> T + Clone + Send + 'static,
    ) -> Result<T> {
        let request = move |reply: oneshot::Sender<T>| {
            let question = question.clone();
            ToAggregator::Inspect(Box::new(|board| drop(reply.send(question(board)))))
        };
        self.doors.aggregator.call(request).await
    }

    /// Returns once the response is stored, and shows in the snapshot.
    pub async fn respond(&self, response: Response) -> Result<()> {
        self.doors.reminders.call(|reply| ToReminders::Respond(response.clone(), reply)).await??;
        if let Response::Undo(keys) = response {
            self.supervisor.send_message(ToSupervisor::Unsee(keys)).ok();
        }
        self.settle_remotes(PASSED_ON_WITHIN).await;
        Ok(())
    }

    /// Waits until each remote has been tried, and those that were reached know what was seen here. Returns
    /// whether that took less than `limit`. Either way, the snapshot then shows all that has been heard.
    pub async fn settle_remotes(&self, limit: Duration) -> bool {
        let (reply, remotes) = oneshot::channel();
        self.supervisor.send_message(ToSupervisor::SettleRemotes(reply)).ok();
        let all = async {
            for remote in remotes.await.unwrap_or_default() {
                remote.await.ok();
            }
        };
        let has_settled = tokio::time::timeout(limit, all).await.is_ok();
        self.doors.aggregator.call(ToAggregator::CatchUp).await.ok();
        has_settled
    }
}
