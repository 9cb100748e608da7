//! A file is not a session: copies, symlinks and several roots can each tell a part of one.

use std::cmp::Reverse;

use crate::evidence::{Evidence, Role};
use crate::owner::Owner;

/// Leaves one piece of evidence for each session, sorted by id.
pub(super) fn join(evidence: &mut Vec<Evidence>) {
    let rank = |copy: &Evidence| Reverse((copy.turn.heard, certainty(copy), !copy.is_archived));
    evidence.sort_by(|a, b| a.id.cmp(&b.id).then_with(|| rank(a).cmp(&rank(b))));
    evidence.dedup_by(|other, newest| {
        let is_copy = other.id == newest.id;
        if is_copy {
            absorb(newest, other);
        }
        is_copy
    });
}

/// The newest copy tells the turn, and the one whose root knows the process tells the rest.
fn absorb(newest: &mut Evidence, other: &mut Evidence) {
    newest.is_archived &= other.is_archived;
    newest.details.title = newest.details.title.take().or(other.details.title.take());
    if matches!(other.owner, Owner::Present { .. }) && certainty(other) > certainty(newest) {
        (newest.owner, newest.status, newest.status_source) =
            (other.owner, other.status.take(), other.status_source);
        newest.visited = newest.visited.max(other.visited);
        newest.details.root.clone_from(&other.details.root);
    }
}

/// How much a copy knows about who runs the session. Of two that run it, the last to speak counts.
fn certainty(copy: &Evidence) -> impl Ord + use<> {
    let of_owner = match copy.owner {
        Owner::Present { pid, .. } => 4 + u8::from(pid.is_some()),
        Owner::Gone { at: Some(_), .. } => 3,
        Owner::Gone { was_killed: true, .. } => 2,
        Owner::Unknown => 1,
        Owner::Gone { .. } => 0,
    };
    (of_owner, copy.role == Role::Conversation, copy.status.as_ref().map(|status| status.since()))
}
