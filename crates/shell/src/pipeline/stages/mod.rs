//! Each crate's state machine, joined to its neighbours.

mod aggregator;
mod parser;
mod reminders;
mod remote;
pub(super) mod remote_line;
mod watcher;

use std::sync::Arc;

use ractor::ActorRef;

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
use super::actor::{Address, Script};
use super::part::Part;
use super::supervisor::Order;
use super::wiring::Wiring;

/// What the actor that plays `part` runs, after it has crashed so many times in a row.
pub(super) fn script(part: Part, crashes: u32, wiring: &Arc<Wiring>, supervisor: ActorRef<Order>) -> Script {
    let shared = wiring.clone();
    match part {
        Part::Reminders => Script::new(&wiring.reminders, || RemindersStage::start(shared)),
        Part::Aggregator => Script::new(&wiring.aggregator, || AggregatorStage::start(shared)),
        Part::Parser(provider) => {
            Script::new(&wiring.parsers[&provider], move || ParserStage::start(shared, provider, crashes))
        }
        Part::Watcher(provider) => {
            Script::new(&wiring.watchers[&provider], move || WatcherStage::of_provider(shared, provider))
        }
        Part::Remote(host) => {
            let address = wiring.remotes.lock().entry(host.clone()).or_default().clone();
            Script::new(&address.clone(), || RemoteStage::start(shared, host, address))
        }
        Part::Settings => {
            let address = Address::default();
            Script::new(&address.clone(), || WatcherStage::of_own_files(shared, address, supervisor))
        }
    }
}
