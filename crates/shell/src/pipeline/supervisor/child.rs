//! One supervised actor: how to start it, and how often it has crashed.

use std::sync::Arc;
use std::time::Duration;

use ractor::{ActorCell, SpawnErr};
use watcher::Steady;

use crate::pipeline::actor::Role;
use crate::pipeline::clock::Clock;
use crate::pipeline::part::Part;
use crate::pipeline::rim::Rim;
use crate::pipeline::stages::aggregator::AggregatorStage;
use crate::pipeline::stages::own_files::OwnFilesStage;
use crate::pipeline::stages::parser::ParserStage;
use crate::pipeline::stages::reminders::RemindersStage;
use crate::pipeline::stages::remote::RemoteStage;
use crate::pipeline::stages::watcher::WatcherStage;

const FIRST_BACKOFF: Duration = Duration::from_millis(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// After this many crashes in a row the user is told that a part is down.
const DOWN_AFTER: u32 = 6;

pub(super) enum Recipe {
    Reminders(Role<RemindersStage>),
    Aggregator(Role<AggregatorStage>),
    Parser(Role<ParserStage>),
    Watcher(Role<WatcherStage>),
    Remote(Role<RemoteStage>),
    OwnFiles(Role<OwnFilesStage>),
}

/// Its actor ends when this is dropped.
pub(super) struct Child {
    recipe: Recipe,
    /// With the time at which it was started.
    running: Option<(ActorCell, Steady)>,
    /// How many there have been in a row.
    crashes: u32,
}

impl Child {
    pub(super) fn new(recipe: Recipe) -> Child {
        Child { recipe, running: None, crashes: 0 }
    }

    pub(super) async fn start(
        &mut self,
        part: &Part,
        rim: &Arc<dyn Rim>,
        clock: &Clock,
        supervisor: ActorCell,
    ) -> Result<(), SpawnErr> {
        let (part, rim, clock, since) = (part.clone(), rim.clone(), clock.clone(), clock.now().steady);
        let actor = match &mut self.recipe {
            Recipe::Reminders(role) => role.spawn(part, rim, clock, supervisor).await,
            Recipe::Aggregator(role) => role.spawn(part, rim, clock, supervisor).await,
            Recipe::Parser(role) => {
                // What a parser has seen come and go is worth keeping, unless it causes the crashes.
                if self.crashes > 1 {
                    role.setup.parser = Arc::default();
                }
                role.spawn(part, rim, clock, supervisor).await
            }
            Recipe::Watcher(role) => role.spawn(part, rim, clock, supervisor).await,
            Recipe::Remote(role) => role.spawn(part, rim, clock, supervisor).await,
            Recipe::OwnFiles(role) => role.spawn(part, rim, clock, supervisor).await,
        };
        self.running = Some((actor?, since));
        Ok(())
    }

    /// Returns how long to wait before it is started again.
    pub(super) fn crashed(&mut self) -> Duration {
        let backoff = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(self.crashes)).min(LONGEST_BACKOFF);
        (self.running, self.crashes) = (None, self.crashes + 1);
        backoff
    }

    /// Forgets its crashes if it has now run for `long_enough`.
    pub(super) fn recovers(&mut self, long_enough: Duration, now: Steady) -> bool {
        let has_lasted = self.running.as_ref().is_some_and(|(_, since)| *since + long_enough <= now);
        if has_lasted {
            self.crashes = 0;
        }
        has_lasted
    }

    pub(super) fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub(super) fn is(&self, actor: &ActorCell) -> bool {
        self.running.as_ref().is_some_and(|(running, _)| running == actor)
    }

    pub(super) fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub(super) fn is_new(&self) -> bool {
        !self.is_running() && self.crashes == 0
    }

    pub(super) fn is_down(&self) -> bool {
        self.crashes >= DOWN_AFTER
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // Not `stop`, which would wait for a handler that is waiting for a hung disk.
        self.running.iter().for_each(|(actor, _)| actor.kill());
    }
}
