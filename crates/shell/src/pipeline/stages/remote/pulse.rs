//! Tells a link that is quiet from one that has frozen.

use std::time::Duration;

use watcher::Steady;

/// A command that has sent no snapshot by then is stuck.
const FIRST_SNAPSHOT_WITHIN: Duration = Duration::from_secs(30);
const ASK_AFTER: Duration = Duration::from_secs(24);
const ANSWER_WITHIN: Duration = Duration::from_secs(12);
const LEAST_PATIENCE: Duration = Duration::from_mins(1);

pub(super) struct Pulse {
    /// How long a machine that cannot be asked may be silent.
    patience: Duration,
    dialled: Steady,
    /// None until its first snapshot.
    heard: Option<Steady>,
    /// It has answered before, so its command passes our input on.
    pub(super) can_be_asked: bool,
    asked: Option<Steady>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Ask,
    /// Only a new link can show that it is still there.
    Redial,
    GiveUp(&'static str),
}

impl Pulse {
    /// `stall` is the silence that the user finds worth noticing.
    pub(super) fn new(stall: Duration, now: Steady) -> Pulse {
        Pulse {
            patience: stall.max(LEAST_PATIENCE),
            dialled: now,
            heard: None,
            can_be_asked: false,
            asked: None,
        }
    }

    pub(super) fn hear(&mut self, has_snapshot: bool, has_answer: bool, now: Steady) {
        self.can_be_asked |= has_answer;
        self.heard = (has_snapshot || self.heard.is_some()).then_some(now);
        self.asked = None;
    }

    /// Whether it has worked, and was dialled at least this long ago.
    pub(super) fn has_lasted(&self, long: Duration, now: Steady) -> bool {
        self.heard.is_some() && self.dialled + long <= now
    }

    pub(super) fn ask(&mut self, now: Steady) {
        self.asked = Some(now);
    }

    /// What to do if nothing is heard, and when.
    pub(super) fn next(&self) -> (Step, Steady) {
        match (self.heard, self.asked) {
            (None, _) => {
                (Step::GiveUp("its command prints no event stream"), self.dialled + FIRST_SNAPSHOT_WITHIN)
            }
            (_, Some(asked)) => (Step::GiveUp("it has stopped answering"), asked + ANSWER_WITHIN),
            (Some(heard), None) if self.can_be_asked => (Step::Ask, heard + ASK_AFTER),
            (Some(heard), None) => (Step::Redial, heard + self.patience),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: u64) -> Steady {
        Steady::START + Duration::from_secs(seconds)
    }

    #[test]
    fn a_quiet_machine_is_asked_and_given_up_only_if_it_does_not_answer() {
        let mut pulse = Pulse::new(Duration::from_mins(5), at(0));
        pulse.hear(true, true, at(1));
        assert_eq!(pulse.next(), (Step::Ask, at(25)));
        pulse.ask(at(25));
        assert_eq!(pulse.next(), (Step::GiveUp("it has stopped answering"), at(37)));
        pulse.hear(false, true, at(26));
        assert_eq!(pulse.next(), (Step::Ask, at(50)));
    }

    #[test]
    fn one_that_cannot_be_asked_is_dialled_again() {
        for (stall, redial) in [(3, 61), (300, 301)] {
            let mut pulse = Pulse::new(Duration::from_secs(stall), at(0));
            pulse.hear(true, false, at(1));
            assert_eq!(pulse.next(), (Step::Redial, at(redial)));
        }
    }

    #[test]
    fn answers_do_not_stand_in_for_the_first_snapshot() {
        let mut pulse = Pulse::new(Duration::ZERO, at(0));
        pulse.hear(false, true, at(20));
        assert_eq!(pulse.next(), (Step::GiveUp("its command prints no event stream"), at(30)));
    }
}
