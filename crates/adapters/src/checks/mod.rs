//! What is done with the evidence of every provider, after its sources have reported.

mod copies;
mod disagreements;
mod vitals;

use std::time::Duration;

use self::disagreements::Disagreements;
use self::vitals::Looks;
use crate::evidence::Reading;
use crate::source::World;

#[derive(Default)]
pub(crate) struct Checks {
    looks: Looks,
    disagreements: Disagreements,
}

impl Checks {
    /// `is_routine` at the periodic check of the processes.
    pub(crate) fn complete(&mut self, reading: &mut Reading, is_routine: bool, world: &World) {
        copies::join(&mut reading.evidence);
        self.looks.find_vitals(&mut reading.evidence, is_routine, world);
        self.disagreements.count(reading, world.now.steady);
    }

    pub(crate) fn are_as_they_were(&mut self, is_routine: bool, world: &World) -> bool {
        self.disagreements.are_counted() && self.looks.are_as_they_were(is_routine, world)
    }

    pub(crate) fn next_look(&self, world: &World) -> Option<Duration> {
        self.looks.next().map(|due| due.since(world.now.steady))
    }
}
