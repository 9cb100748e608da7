//! `history.jsonl` has a line for all that the user submits, even a command that leaves no other trace.
//! Only the times are kept.

use std::collections::VecDeque;

use jiff::Timestamp;

use crate::ids::SessionId;
use crate::jsonl::{Footing, Format, Object, Unknown};

pub(super) const FILE: &str = "history.jsonl";
/// More sessions than anybody types in while one turn stands unanswered.
const MOST_SESSIONS: usize = 128;

#[derive(Clone, Default)]
pub(super) struct History(VecDeque<(SessionId, Timestamp)>);

impl History {
    pub(super) fn last_input(&self, session: &SessionId) -> Option<Timestamp> {
        self.0.iter().find(|(id, _)| id == session).map(|&(_, at)| at)
    }
}

impl Format for History {
    fn read(&mut self, input: &Object, _: Timestamp) -> Result<(), Unknown> {
        if let Some((session, at)) = input.get::<SessionId>("sessionId").zip(input.millis("timestamp")) {
            self.0.retain(|(id, _)| *id != session);
            self.0.truncate(MOST_SESSIONS);
            self.0.push_front((session, at));
        }
        Ok(())
    }

    fn has_head(&self) -> bool {
        true
    }

    fn skip_ahead(&mut self) {}

    fn footing(&self) -> Footing {
        Footing::Firm
    }
}
