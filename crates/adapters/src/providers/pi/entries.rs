//! Translates the entries of a Pi transcript into events.

use std::slice;
use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use crate::details::{Context, Details, Reason, title_from};
use crate::errors::{excerpt_of_error, reason_for, status_in};
use crate::evidence::{Evidence, Role};
use crate::excerpt::Excerpt;
use crate::ids::{Mark, SessionId};
use crate::jsonl::{Bulk, Footing, Format, Object, Unknown};
use crate::transcript::Conversation;
use crate::turn::{Event, Phase, Turn};

#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "branch_summary", "compaction", "custom", "custom_message", "label", "model_change",
    "thinking_level_change", "usage",
];
/// Before 0.87 nothing on disk tells of a retry. The longest wait for one is 8 s.
const UNTOLD_RETRY: Duration = Duration::from_secs(10);
/// A prompt that comes this soon after the start was on the command line, and so may be for `--print`.
const TOO_SOON_TO_TYPE: Duration = Duration::from_secs(2);
/// Such a run exits well within this time of its answer.
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Default)]
pub(super) struct Session {
    pub(super) id: SessionId,
    pub(super) role: Role,
    pub(super) details: Details,
    /// The launch, or `/new`.
    pub(super) opened: Option<Timestamp>,
    /// How long the turn's ending must stand before it is believed.
    hold: Duration,
    turn: Turn,
    is_fork: bool,
    /// Its Pi is new enough to write the system prompt, and so to withdraw an error that it retries.
    tells_of_retries: bool,
    has_prompt: bool,
}

impl Session {
    pub(super) fn new(id: SessionId) -> Session {
        Session { id, ..Session::default() }
    }

    fn header(&mut self, header: &Object, at: Timestamp) -> Vec<Event> {
        self.id = header.get("id").unwrap_or(self.id.clone());
        self.details.cwd = header.string("cwd");
        (self.opened, self.is_fork) = (Some(at), header.has("parentSession"));
        vec![Event::Dropped]
    }

    fn message(&mut self, message: &Object, entry: Mark, at: Timestamp) -> Vec<Event> {
        match &*message.word("role") {
            "user" => {
                self.details.title = self.details.title.take().or_else(|| title_from(&text_of(message)));
                self.has_prompt = true;
                vec![Event::Prompted]
            }
            "assistant" => self.response(message, entry, at),
            "toolResult" => vec![Event::Returned(message.mark("toolCallId").unwrap_or_default())],
            "bashExecution" => vec![Event::UserActed],
            role => {
                self.tells_of_retries |= role == "system";
                Vec::new()
            }
        }
    }

    fn response(&mut self, message: &Object, entry: Mark, at: Timestamp) -> Vec<Event> {
        if let Some(tokens @ 1..) = message.object("usage").get("totalTokens") {
            self.details.context = Some(Context { tokens, window: None });
        }
        let began = self.turn.began.unwrap_or(at);
        let may_be_printed = self.opened.is_some_and(|opened| elapsed(opened, began) < TOO_SOON_TO_TYPE);
        self.hold = if may_be_printed { TIME_TO_EXIT } else { Duration::ZERO };
        let blocks = message.objects("content");
        let calls: Vec<_> = blocks.iter().filter(|it| it.word("type") == "toolCall").flat_map(call).collect();
        let (ending, said) = match &*message.word("stopReason") {
            "aborted" => return vec![Event::Dropped],
            "error" => {
                let error = message.word("errorMessage");
                if !self.tells_of_retries && status_in(&error).is_none_or(|it| it == 429 || it >= 500) {
                    self.hold = UNTOLD_RETRY;
                }
                (Event::Failed(entry, reason_for(None, &error)), excerpt_of_error(&error))
            }
            "stop" | "length" if calls.is_empty() => {
                (Event::Completed(entry), Excerpt::of_answer(&text_of(message)))
            }
            _ => return [Event::Continued].into_iter().chain(calls).collect(),
        };
        // An extension can start a turn with no prompt, and a retry may not have been told of.
        let opening = match self.turn.phase {
            Phase::Open => None,
            Phase::Failed(..) => Some(Event::Retried),
            _ => Some(Event::Continued),
        };
        [opening, Some(ending), said.map(Event::Said)].into_iter().flatten().collect()
    }

    /// Pi takes its last response out of the conversation when it is going to ask again.
    fn edit(&self, edit: &Object) -> Option<Event> {
        let withdrawn = edit.mark("targetId").filter(|_| !edit.has("replacement"))?;
        match &self.turn.phase {
            Phase::Failed(last, _) if *last == withdrawn => Some(Event::Retried),
            Phase::Completed(last) if *last == withdrawn => Some(Event::Continued),
            _ => None,
        }
    }
}

impl Format for Session {
    const BULK: Bulk = &["message"];

    fn read(&mut self, entry: &Object, written: Timestamp) -> Result<(), Unknown> {
        let at = entry.time("timestamp").unwrap_or(written);
        let events = match &*entry.word("type") {
            "session" if self.opened.is_none() => self.header(entry, at),
            "message" => {
                let mark = entry.mark("id").unwrap_or_else(|| Mark::new(at.to_string()));
                self.message(&entry.object("message"), mark, at)
            }
            "context_edit" => Vec::from_iter(self.edit(entry)),
            "session_info" => {
                self.details.title = title_from(&entry.word("name")).or(self.details.title.take());
                Vec::new()
            }
            kind if kind == "session" || BOOKKEEPING.contains(&kind) => Vec::new(),
            kind => return Err(Unknown(kind.to_owned())),
        };
        match self.opened {
            // A fork copies the history with its old stamps.
            Some(opened) if self.is_fork && at < opened => self.turn.apply(Event::Dropped, opened),
            _ => events.into_iter().for_each(|event| self.turn.apply(event, at)),
        }
        Ok(())
    }

    fn has_head(&self) -> bool {
        self.has_prompt
    }

    fn skip_ahead(&mut self) {
        (self.turn, self.has_prompt) = Default::default();
    }

    fn footing(&self) -> Footing {
        match self.turn.phase {
            Phase::Unknown => Footing::None,
            _ if self.has_prompt => Footing::Firm,
            _ => Footing::Loose,
        }
    }
}

impl Conversation for Session {
    fn turn(&self) -> &Turn {
        &self.turn
    }

    fn evidence(&self) -> Evidence {
        let (id, role, details) = (self.id.clone(), self.role.clone(), self.details.clone());
        Evidence { id, role, details, ..Evidence::default() }
    }

    fn hold(&self) -> Duration {
        let has_ended = matches!(self.turn.phase, Phase::Completed(_) | Phase::Failed(..));
        if has_ended { self.hold } else { Duration::ZERO }
    }
}

/// Only extensions ask questions, and these are the names that Pi's own examples give their tools.
fn call(block: &Object) -> Vec<Event> {
    let (call, arguments) = (block.mark("id").unwrap_or_default(), block.object("arguments"));
    let tool = title_from(&block.word("name")).unwrap_or_default();
    let subject = ["command", "path", "pattern", "task"].iter().find_map(|key| arguments.text(key));
    let excerpt = subject.and_then(|subject| Excerpt::of_call(&tool, &subject));
    let asked = |questions: &[Object]| Event::Asked {
        call: call.clone(),
        reason: Reason::Question,
        excerpt: Excerpt::of_questions(questions),
    };
    let more = match &*tool {
        "question" => Some(asked(slice::from_ref(&arguments))),
        "questionnaire" => Some(asked(&arguments.objects("questions"))),
        "bash" => arguments
            .get("timeout")
            .map(|seconds: u32| Event::Timed(call.clone(), Duration::from_secs(seconds.into()))),
        _ => None,
    };
    [Event::Called { call, tool, excerpt }].into_iter().chain(more).collect()
}

fn text_of(message: &Object) -> String {
    message.string("content").unwrap_or_else(|| {
        let blocks = message.objects("content");
        blocks.iter().filter_map(|block| block.text("text")).collect::<Vec<_>>().join("\n")
    })
}
