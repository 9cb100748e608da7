//! Each crate's state machine, joined to its neighbours.

mod aggregator;
mod parser;
mod reminders;
mod remote;
pub(super) mod remote_line;
mod watcher;

use std::sync::Arc;

use ractor::{ActorCell, ActorRef, SpawnErr};

use self::aggregator::AggregatorStage;
pub(super) use self::aggregator::{ToAggregator, publish_only_problems};
use self::parser::ParserStage;
pub(super) use self::parser::ToParser;
use self::reminders::RemindersStage;
pub(super) use self::reminders::{Response, ToReminders};
use self::remote::RemoteStage;
pub(super) use self::remote::ToRemote;
pub(super) use self::watcher::ToWatcher;
use self::watcher::WatcherStage;
use super::actor::{self, Address, Part, lock};
use super::supervisor::Order;
use super::wiring::Wiring;

pub(super) async fn spawn(
    part: Part,
    crashes: u32,
    wiring: &Arc<Wiring>,
    supervisor: &ActorRef<Order>,
) -> Result<ActorCell, SpawnErr> {
    let parent = supervisor.get_cell();
    match part.clone() {
        Part::Reminders => actor::spawn(part, &wiring.reminders, wiring, parent, RemindersStage::start).await,
        Part::Aggregator => {
            actor::spawn(part, &wiring.aggregator, wiring, parent, AggregatorStage::start).await
        }
        Part::Parser(provider) => {
            let start = move |wiring| ParserStage::start(wiring, provider, crashes);
            actor::spawn(part, &wiring.parsers[&provider], wiring, parent, start).await
        }
        Part::Watcher(provider) => {
            let start = move |wiring| WatcherStage::of_provider(wiring, provider);
            actor::spawn(part, &wiring.watchers[&provider], wiring, parent, start).await
        }
        Part::Remote(host) => {
            let address = lock(&wiring.remotes).entry(host.clone()).or_default().clone();
            let own = address.clone();
            actor::spawn(part, &address, wiring, parent, move |wiring| RemoteStage::start(wiring, host, own))
                .await
        }
        Part::Settings => {
            let (address, supervisor) = (Address::default(), supervisor.clone());
            let own = address.clone();
            let start = move |wiring| WatcherStage::of_own_files(wiring, own, supervisor);
            actor::spawn(part, &address, wiring, parent, start).await
        }
    }
}
