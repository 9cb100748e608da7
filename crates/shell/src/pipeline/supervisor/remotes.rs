//! An actor for each machine that the settings name.

use tokio::sync::oneshot;

use super::child::Recipe;
use super::{Cast, Supervisor};
use crate::pipeline::actor::Role;
use crate::pipeline::address::Address;
use crate::pipeline::part::Part;
use crate::pipeline::stages::aggregator::ToAggregator;
use crate::pipeline::stages::remote::{Setup, ToRemote};

impl Supervisor {
    pub(super) fn add_remotes(&self, cast: &mut Cast) {
        let settings = self.doors.settings();
        for remote in settings.remote.iter().filter(|_| self.mode.has_remotes()) {
            let (host, part) = (remote.name.clone(), Part::Remote(remote.name.clone()));
            if !cast.children.contains_key(&part) {
                let address = Address::default();
                let setup = Setup {
                    myself: address.clone(),
                    command: remote.command.clone(),
                    stall: settings.ageing.stall,
                    relay: self
                        .doors
                        .aggregator
                        .outlet(move |relay| ToAggregator::Relay(host.clone(), relay)),
                    responses: self.responses.clone(),
                    thread: self.rim.thread("remote"),
                };
                cast.add(part, Recipe::Remote(Role { address, setup }));
            }
        }
    }
}

impl Cast {
    pub(super) fn remotes(&self) -> impl Iterator<Item = &Address<ToRemote>> {
        self.children.values().filter_map(|child| match child.recipe() {
            Recipe::Remote(role) => Some(&role.address),
            _ => None,
        })
    }

    /// Returns, for each remote, what ends when it has settled.
    pub(super) fn settle_remotes(&self) -> Vec<oneshot::Receiver<()>> {
        let settle = |remote: &Address<ToRemote>| {
            let (done, is_done) = oneshot::channel();
            remote.send(ToRemote::Settle(done));
            is_done
        };
        self.remotes().map(settle).collect()
    }
}
