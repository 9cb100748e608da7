//! What the end of a turn means. Codex closes answers, failures and housekeeping with the same record.

use jiff::Timestamp;

use super::limits::{Usage, reason_to_fail};
use super::words;
use crate::details::Reason;
use crate::excerpt::Excerpt;
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::turn::{Event, Turn};

/// What the latest turn has shown so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Outcome {
    pub(super) has_start: bool,
    pub(super) prompt: Option<PromptShape>,
    /// Whether it made a plan or a review, which its last message only introduces.
    has_result: bool,
    result: Option<Excerpt>,
    error: Option<(Reason, Option<Excerpt>)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum PromptShape {
    Legacy,
    Item,
}

impl Outcome {
    pub(super) fn from_start() -> Outcome {
        Outcome { has_start: true, ..Outcome::default() }
    }

    pub(super) fn note_result(&mut self, result: &Object) {
        self.has_result = true;
        self.result =
            Excerpt::of_plan(&result.word("text")).or_else(|| words::review(&result.object("review_output")));
    }

    pub(super) fn note_error(&mut self, error: &Object) {
        self.error = Some(failure(error));
    }

    /// Takes a `task_complete`. Any closes the open turn: after `/review` the two ids differ.
    pub(super) fn close(&self, event: &Object, turn: &Turn, usage: &Usage, at: Timestamp) -> Vec<Event> {
        let mark = event.mark("turn_id").unwrap_or_else(|| Mark::new(at.to_string()));
        let failed = |(reason, said)| (Event::Failed(mark.clone(), reason), said);
        let answer = event.text("last_agent_message");
        let (ending, said) = if event.has("error") {
            failed(failure(&event.object("error")))
        } else if answer.as_deref().is_some_and(words::is_quiet_heartbeat) {
            return vec![Event::Recurs, Event::Completed(mark)];
        } else if answer.is_some() || self.has_result {
            (Event::Completed(mark), self.result.clone().or_else(|| words::answer(&answer?)))
        } else if let Some(error) = self.error.clone() {
            failed(error)
        } else {
            match self.prompt {
                // Old versions show a failure only by leaving the prompt unanswered.
                Some(PromptShape::Legacy) if usage.is_spent() => failed((Reason::RateLimit, None)),
                Some(PromptShape::Legacy) => failed((Reason::Api, None)),
                Some(PromptShape::Item) => (Event::Completed(mark), None),
                // `/compact` or a `!` command.
                None => return Vec::from_iter(turn.phase.is_running().then_some(Event::Dropped)),
            }
        };
        [ending].into_iter().chain(said.map(Event::Said)).collect()
    }
}

fn failure(error: &Object) -> (Reason, Option<Excerpt>) {
    (reason_to_fail(error), words::error(&error.word("message")))
}
