//! Counts the times that an agent's own word and our inference differ, which is how being wrong shows.

use std::collections::BTreeMap;
use std::time::Duration;

use watcher::Steady;

use crate::evidence::{Evidence, Reading, Status};
use crate::ids::SessionId;
use crate::owner::Owner;
use crate::turn::Phase;

/// Two sources are written separately, so a shorter difference means only that one was first.
const SETTLED: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Disagreements {
    /// For each session in dispute: over what, and since when unless that has been counted.
    standing: BTreeMap<SessionId, (&'static str, Option<Steady>)>,
    counts: BTreeMap<String, u64>,
}

impl Disagreements {
    pub(super) fn are_counted(&self) -> bool {
        self.standing.values().all(|(_, since)| since.is_none())
    }

    pub(super) fn count(&mut self, reading: &mut Reading, now: Steady) {
        for (kind, since) in self.standing.values_mut() {
            if since.take_if(|since| now.since(*since) >= SETTLED).is_some() {
                *self.counts.entry((*kind).to_owned()).or_default() += 1;
            }
        }
        let standing = reading.evidence.iter().filter_map(|evidence| {
            let kind = evidence.disagreement.or_else(|| between_status_and_turn(evidence))?;
            let known = self.standing.get(&evidence.id).filter(|(known, _)| *known == kind);
            Some((evidence.id.clone(), known.copied().unwrap_or((kind, Some(now)))))
        });
        self.standing = standing.collect();
        reading.tally.disagreements.clone_from(&self.counts);
    }
}

fn between_status_and_turn(
    Evidence { status, turn, approval, owner, .. }: &Evidence,
) -> Option<&'static str> {
    match status.as_ref().filter(|_| matches!(owner, Owner::Present { .. }))? {
        Status::AtPrompt { .. } if !turn.calls.is_empty() => Some("at its prompt with a call open"),
        Status::Busy { .. } if approval.is_some() => Some("busy while a prompt was inferred"),
        Status::Waiting(_) if turn.phase == Phase::Idle && turn.heard.is_some() => {
            Some("waiting with no turn open")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_that_stands_counts_once_and_a_flicker_not_at_all() {
        let mut disagreements = Disagreements::default();
        let mut count_at = |second, disagreement| {
            let evidence = vec![Evidence { disagreement, ..Evidence::default() }];
            let mut reading = Reading { evidence, ..Reading::default() };
            disagreements.count(&mut reading, Steady::START + Duration::from_secs(second));
            reading.tally.disagreements.values().sum::<u64>()
        };
        let timeline =
            [(0, Some("a")), (1, None), (5, Some("a")), (7, Some("a")), (20, Some("a")), (21, None)];
        assert_eq!(timeline.map(|(second, kind)| count_at(second, kind)), [0, 0, 0, 1, 1, 1]);
    }
}
