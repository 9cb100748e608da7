//! Starts the actors that the settings call for, and restarts any that crashes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SupervisionEvent};
use watcher::Steady;

use super::part::Part;
use super::stages::{self, ToAggregator, ToReminders};
use super::wiring::{Topic, Wiring};
use crate::storage::settings::Settings;

const FIRST_BACKOFF: Duration = Duration::from_millis(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// After this many crashes in a row the user is told that a part is down.
const DOWN_AFTER: u32 = 6;
/// A part that has run this long has recovered.
const RECOVERED_AFTER: Duration = Duration::from_secs(2);
/// Editors empty a file before they fill it.
const SAVING_TIME: Duration = Duration::from_millis(100);

pub(super) struct Supervisor(pub(super) Arc<Wiring>);

pub(super) enum Order {
    Start(Part),
    CheckRecovery(Part),
    SettingsChanged,
    ReloadSettings,
}

#[derive(Default)]
pub(super) struct Child {
    /// None while it waits to be restarted.
    running: Option<(ActorCell, Steady)>,
    crashes: u32,
}

type Children = BTreeMap<Part, Child>;
type Outcome = Result<(), ActorProcessingErr>;

impl Actor for Supervisor {
    type Msg = Order;
    type State = Children;
    type Arguments = ();

    async fn pre_start(&self, myself: ActorRef<Order>, (): ()) -> Result<Children, ActorProcessingErr> {
        let mut children = Children::new();
        self.show_mistakes(&self.0.settings());
        self.start_missing(&myself, &mut children).await?;
        Ok(children)
    }

    async fn handle(&self, myself: ActorRef<Order>, order: Order, children: &mut Children) -> Outcome {
        match order {
            Order::Start(part) => {
                if let Some(child) = children.get_mut(&part).filter(|child| child.running.is_none()) {
                    self.start(&part, child, &myself).await?;
                    myself.send_after(RECOVERED_AFTER, || Order::CheckRecovery(part));
                }
            }
            Order::CheckRecovery(part) => {
                let has_lasted = |(_, since): &(_, Steady)| *since + RECOVERED_AFTER <= self.0.now().steady;
                if let Some(child) =
                    children.get_mut(&part).filter(|child| child.running.as_ref().is_some_and(has_lasted))
                {
                    child.crashes = 0;
                    self.0.set_problem(Topic::Down(part), None);
                }
            }
            Order::SettingsChanged => drop(myself.send_after(SAVING_TIME, || Order::ReloadSettings)),
            Order::ReloadSettings => {
                self.reload_settings(children);
                self.start_missing(&myself, children).await?;
            }
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Order>,
        event: SupervisionEvent,
        children: &mut Children,
    ) -> Outcome {
        // A panic's message can quote a transcript, so it is not logged.
        let SupervisionEvent::ActorFailed(failed, _) = event else { return Ok(()) };
        let is_it = |child: &Child| child.running.as_ref().is_some_and(|(cell, _)| *cell == failed);
        let Some((part, child)) = children.iter_mut().find(|(_, child)| is_it(child)) else { return Ok(()) };
        let backoff = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(child.crashes)).min(LONGEST_BACKOFF);
        (child.running, child.crashes) = (None, child.crashes + 1);
        tracing::error!("{part} crashed, and restarts in {backoff:?}");
        if child.crashes >= DOWN_AFTER {
            let problem =
                format!("{part} keeps crashing, so alerts may be missed. See `yourturn logs {part}`.");
            self.0.set_problem(Topic::Down(part.clone()), Some(problem));
            if *part == Part::Aggregator {
                // It cannot say so itself, and what it last said is going stale.
                stages::publish_only_problems(&self.0);
            }
        }
        let part = part.clone();
        myself.send_after(backoff, || Order::Start(part));
        Ok(())
    }
}

impl Supervisor {
    async fn start_missing(&self, myself: &ActorRef<Order>, children: &mut Children) -> Outcome {
        for part in self.parts() {
            if !children.contains_key(&part) {
                self.start(&part, children.entry(part.clone()).or_default(), myself).await?;
            }
        }
        Ok(())
    }

    async fn start(&self, part: &Part, child: &mut Child, myself: &ActorRef<Order>) -> Outcome {
        let script = stages::script(part.clone(), child.crashes, &self.0, myself.clone());
        let actor = script.spawn(part.clone(), self.0.clone(), myself.get_cell()).await?;
        child.running = Some((actor, self.0.now().steady));
        Ok(())
    }

    /// Later stages come first, so that each has someone to send to.
    fn parts(&self) -> Vec<Part> {
        let mut parts = vec![Part::Reminders, Part::Aggregator];
        parts.extend(
            Provider::ALL.iter().flat_map(|&provider| [Part::Parser(provider), Part::Watcher(provider)]),
        );
        if self.0.mode.runs_on() {
            parts.extend(self.0.settings().remote.iter().map(|remote| Part::Remote(remote.name.clone())));
            parts.push(Part::Settings);
        }
        parts
    }

    fn show_mistakes(&self, settings: &Settings) {
        self.0.set_problem(
            Topic::Settings,
            (!settings.mistakes.is_empty()).then(|| settings.mistakes.join(" ")),
        );
    }

    /// Stops the parts that were built on settings which have changed.
    fn reload_settings(&self, children: &mut Children) {
        let old = self.0.settings();
        let new = old.reload(&self.0.folders);
        self.show_mistakes(&new);
        if new == *old {
            return;
        }
        let is_outdated = |part: &Part| match part {
            Part::Watcher(provider) | Part::Parser(provider) => {
                (old.roots.get(provider), old.watch, old.ageing.horizon())
                    != (new.roots.get(provider), new.watch, new.ageing.horizon())
            }
            Part::Remote(host) => old.remote_named(host) != new.remote_named(host),
            Part::Reminders | Part::Aggregator | Part::Settings => false,
        };
        for (part, child) in children.extract_if(.., |part, _| is_outdated(part)) {
            child.running.inspect(|(cell, _)| cell.stop(None));
            self.0.set_problem(Topic::Down(part), None);
        }
        tracing::info!("the settings have changed");
        self.0.view.send_modify(|view| view.settings = Arc::new(new));
        self.0.aggregator.send(ToAggregator::Refresh);
        self.0.reminders.send(ToReminders::Refresh);
    }
}
