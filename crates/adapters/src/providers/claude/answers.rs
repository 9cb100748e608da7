//! Whether a text of the model's ends the turn. Each version of Claude Code marks that in its own way.

use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use super::about::{About, FIRST_WITH_STOP_REASONS, FIRST_WITH_TURN_DURATION};
use crate::excerpt::Excerpt;
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::turn::{Event, Phase, Turn};

/// A silence after an unmarked text that, by default, is taken for the end of the turn.
const MISLEADING_SILENCE: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Default)]
pub(super) struct Answers {
    /// The last record is a text that has no stop reason, in a session whose last texts are marked.
    pub(super) unmarked: Option<Mark>,
    /// This session's turns end in the summary of a Stop hook.
    has_stop_hook: bool,
    /// The id of the last message that ended a turn.
    last_message: Option<String>,
    /// What was wrongly concluded about this turn.
    pub(super) misjudgement: Option<&'static str>,
}

impl Answers {
    /// `ending` is what the end of the turn would mean.
    pub(super) fn note_text(
        &mut self,
        message: &Object,
        text: &str,
        mark: Mark,
        ending: Event,
        about: &About,
        turn: &Turn,
    ) -> Vec<Event> {
        let mut events = match message.text("stop_reason").as_deref() {
            // Newer terminals confirm the end, after Stop hooks have had the chance to resume the turn.
            Some("end_turn" | "stop_sequence" | "stop" | "refusal")
                if about.is_terminal_since(FIRST_WITH_TURN_DURATION) =>
            {
                vec![Event::Answered(mark)]
            }
            Some("end_turn" | "stop_sequence" | "stop" | "refusal") => {
                // A later block of an answer that has ended the turn already is not a new turn.
                let earlier = std::mem::replace(&mut self.last_message, message.string("id"));
                let is_continued = matches!(turn.phase, Phase::Completed(_)) && earlier == self.last_message;
                if is_continued { Vec::new() } else { vec![Event::Answered(mark), ending] }
            }
            None if turn.calls.is_empty() => {
                let would_be_marked = self.has_stop_hook || about.is_since(FIRST_WITH_STOP_REASONS);
                let leads_on = text.trim_end().chars().last().is_none_or(|last| last == ':');
                if would_be_marked || leads_on {
                    self.unmarked = Some(mark);
                    return [Event::Continued].into_iter().chain(said(text)).collect();
                }
                vec![Event::Answered(mark)]
            }
            _ => return vec![Event::Continued],
        };
        events.extend(said(text));
        events
    }

    pub(super) fn note_hooks(&mut self, summary: &Object, ending: Event, turn: &Turn) -> Vec<Event> {
        self.has_stop_hook = true;
        // A hook that could not run holds nothing back. Any other error is what a hook said as it blocked.
        let errors: Vec<String> = summary.get("hookErrors").unwrap_or_default();
        let may_block = errors.iter().any(|error| !error.starts_with("Failed "));
        let answer = self.unmarked.take().filter(|_| turn.phase == Phase::Open).map(Event::Answered);
        let ends = !may_block && (answer.is_some() || matches!(turn.phase, Phase::Answered(_)));
        answer.into_iter().chain(ends.then_some(ending)).collect()
    }

    pub(super) fn note_prompt(&mut self) {
        // The hook has been removed, so the next unmarked text must be left to the time limit.
        let was_missed = self.unmarked.take().is_some() && std::mem::take(&mut self.has_stop_hook);
        self.misjudgement = was_missed.then_some("a turn ended with no mark");
    }

    /// Takes each event before the turn does.
    pub(super) fn note_event(&mut self, event: &Event, at: Timestamp, turn: &Turn) {
        if matches!(event, Event::Called { .. } | Event::Dropped | Event::Completed(_) | Event::Failed(..)) {
            self.unmarked = None;
        }
        let was_silent = turn.heard.is_some_and(|heard| elapsed(heard, at) > MISLEADING_SILENCE);
        if *event == Event::Continued && matches!(turn.phase, Phase::Answered(_)) && was_silent {
            self.misjudgement = Some("a turn went on after a silent answer");
        }
    }
}

fn said(text: &str) -> Option<Event> {
    Excerpt::of_answer(text).map(Event::Said)
}
