//! Translates the records of a Gemini chat into events.
//!
//! Its rewinds and patches edit only what the model is sent, and would uncover old answers. They are ignored.

use std::time::Duration;

use jiff::Timestamp;

use super::calls;
use super::inputs::Fingerprint;
use crate::details::{Context, Details, Reason, title_from};
use crate::errors::{excerpt_of_error, reason_for};
use crate::evidence::{Evidence, Role};
use crate::excerpt::Excerpt;
use crate::ids::{Mark, SessionId};
use crate::jsonl::{Footing, Format, Object, Unknown};
use crate::transcript::Conversation;
use crate::turn::{Event, Phase, Turn};

const NOT_TYPED: &[&str] = &["<session_context>", "<state_snapshot>", "<hook_context>"];
const SHELL_MODE: &str = "I ran the following shell command:";
const CANCELLED: &[&str] = &["Request cancelled.", "User cancelled the request."];
/// The notices with which it gives up on a turn.
const GIVEN_UP: &[&str] = &[
    "The session has reached the maximum number of turns",
    "Agent execution stopped:",
    "A potential loop was detected",
];
/// This notice follows the errors that end a turn. Others are only shown.
const AFTER_FAILURE: &str = "This request failed.";
/// A message is written first without its calls, just like an answer, and again with them within this time.
const TIME_TO_ADD_CALLS: Duration = Duration::from_millis(250);
/// One without text is seldom an answer.
const TIME_TO_ADD_TO_NOTHING: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Default)]
pub(super) struct Chat {
    /// From the header, which can be missing.
    pub(super) id: Option<SessionId>,
    pub(super) role: Role,
    pub(super) details: Details,
    pub(super) opened: Option<Timestamp>,
    /// When a process last loaded it, to resume it or to compact it.
    pub(super) loaded: Option<Timestamp>,
    /// The time of the last message of any kind.
    pub(super) last_message: Option<Timestamp>,
    pub(super) last_prompt: Option<(Timestamp, Fingerprint)>,
    turn: Turn,
    /// The model's last message. The same id again replaces it.
    response: Option<Mark>,
    /// The last error that was shown, until the next message tells whether it ended the turn.
    error: Option<Excerpt>,
    copying: Copying,
}

/// After loading a chat, Gemini writes recent messages again with new ids and times.
#[derive(Debug, Clone, Default)]
enum Copying {
    #[default]
    No,
    Yes,
    /// The last record was this prompt. Only a real one is followed by `lastUpdated`.
    Perhaps(Prompt),
}

#[derive(Debug, Clone)]
struct Prompt {
    at: Timestamp,
    title: Option<String>,
    text: Fingerprint,
}

impl Chat {
    pub(super) fn new(role: Role) -> Chat {
        Chat { role, ..Chat::default() }
    }

    fn header(&mut self, header: &Object, written: Timestamp) {
        let opened = header.time("startTime").unwrap_or(written);
        (self.id, self.opened) = (header.get("sessionId"), Some(opened));
        if header.word("kind") == "subagent" && self.role == Role::Conversation {
            self.role = Role::Subagent { parent: None };
        }
        self.turn.apply(Event::Dropped, opened);
    }

    fn set(&mut self, fields: &Object, written: Timestamp) {
        if fields.has("sessionId") {
            (self.id, self.loaded, self.copying) = (fields.get("sessionId"), Some(written), Copying::Yes);
            // An open turn stays open. One that had ended has been seen by whoever loaded it.
            if let Some(heard) = self.turn.heard {
                self.turn.apply(Event::UserActed, heard);
            }
        } else if fields.has("summary") && self.role == Role::Conversation {
            self.details.title = title_from(&fields.word("summary")).or(self.details.title.take());
        } else if let Some(updated) = fields.time("lastUpdated") {
            match std::mem::take(&mut self.copying) {
                Copying::No => return,
                Copying::Yes => {}
                Copying::Perhaps(prompt) => self.prompt(prompt),
            }
            self.loaded = Some(updated);
        }
    }

    fn message(&mut self, message: &Object, at: Timestamp) -> Result<(), Unknown> {
        let mark = message.mark("id").unwrap_or_else(|| Mark::new(at.to_string()));
        let kind = message.word("type");
        if !matches!(self.copying, Copying::No) {
            self.copying = Copying::Yes;
        }
        self.last_message = self.last_message.max(Some(at));
        let events = match &*kind {
            "user" => self.input(message, at),
            // One whose content is a list was made up or copied.
            "gemini" if message.text("content").is_some() => {
                self.response(message, mark, at);
                Vec::new()
            }
            "error" | "info" => self.notice(kind == "error", &text_of(message), mark),
            "gemini" | "warning" => Vec::new(),
            kind => return Err(Unknown(kind.to_owned())),
        };
        events.into_iter().for_each(|event| self.turn.apply(event, at));
        Ok(())
    }

    fn input(&mut self, message: &Object, at: Timestamp) -> Vec<Event> {
        let is_copying = !matches!(self.copying, Copying::No);
        let parts = message.objects("content");
        if parts.iter().any(|part| part.has("functionResponse")) {
            return Vec::from_iter((!is_copying).then_some(Event::Stirred));
        }
        // A hook's words can stand before the user's.
        let mut texts = parts.iter().filter_map(|part| part.text("text")).chain(message.text("content"));
        let Some(text) = texts.find(|text| !NOT_TYPED.iter().any(|start| text.starts_with(start))) else {
            return Vec::new();
        };
        if text.starts_with(SHELL_MODE) {
            return vec![Event::UserActed];
        }
        let prompt = Prompt { at, title: title_from(&text), text: Fingerprint::of(&text) };
        if is_copying {
            self.copying = Copying::Perhaps(prompt)
        } else {
            self.prompt(prompt)
        }
        Vec::new()
    }

    fn prompt(&mut self, Prompt { at, title, text }: Prompt) {
        self.details.title = self.details.title.take().or(title);
        self.last_prompt = Some((at, text));
        self.turn.apply(Event::Prompted, at);
    }

    fn response(&mut self, message: &Object, mark: Mark, at: Timestamp) {
        let is_new = self.response.as_ref() != Some(&mark);
        let is_of_earlier_turn = self.last_prompt.is_some_and(|(prompted, _)| at < prompted);
        if is_of_earlier_turn || !is_new && !self.turn.phase.is_running() {
            return;
        }
        if let Some(tokens) = message.object("tokens").get("input") {
            self.details.context = Some(Context { tokens, window: None });
        }
        let entries = message.objects("toolCalls");
        if is_new && entries.is_empty() {
            let said = Excerpt::of_answer(&message.word("content")).map(Event::Said);
            self.turn.said = None;
            let events = [Event::Continued, Event::Answered(mark.clone())].into_iter().chain(said);
            events.for_each(|event| self.turn.apply(event, at));
        } else if !entries.is_empty() && self.turn.phase != Phase::Open {
            self.turn.apply(Event::Continued, at);
        }
        for entry in entries.iter() {
            let at = entry.time("timestamp").unwrap_or(at);
            calls::events(entry, &self.turn).into_iter().for_each(|event| self.turn.apply(event, at));
        }
        self.response = Some(mark);
    }

    fn notice(&mut self, is_error: bool, text: &str, mark: Mark) -> Vec<Event> {
        let (shown, is_open) = (self.error.take(), self.turn.phase == Phase::Open);
        let (reason, said) = match text.strip_prefix("[API Error:") {
            Some(error) if is_error => {
                let error = error.lines().next().unwrap_or_default().trim_end_matches(']');
                (
                    reason_for(None, text),
                    excerpt_of_error(text).filter(|_| text.contains('{')).or(Excerpt::of(error)),
                )
            }
            _ if is_error => {
                self.error = Excerpt::of(text);
                return Vec::new();
            }
            _ if CANCELLED.contains(&text) => return vec![Event::Dropped],
            _ if is_open && GIVEN_UP.iter().any(|start| text.starts_with(start)) => {
                (Reason::Other, Excerpt::of(text))
            }
            _ if shown.is_some() && self.turn.phase.is_running() && text.starts_with(AFTER_FAILURE) => {
                (Reason::Api, shown)
            }
            _ => return Vec::new(),
        };
        // A request can fail before its prompt is written.
        let opening = (!self.turn.phase.is_running()).then_some(Event::Continued);
        [opening, Some(Event::Failed(mark, reason)), said.map(Event::Said)].into_iter().flatten().collect()
    }
}

impl Format for Chat {
    fn read(&mut self, record: &Object, written: Timestamp) -> Result<(), Unknown> {
        if record.has("type") {
            return self.message(record, record.time("timestamp").unwrap_or(written));
        } else if record.has("$set") {
            self.set(&record.object("$set"), written);
        } else if record.has("$patch") && !matches!(self.copying, Copying::No) {
            self.copying = Copying::Yes;
        } else if record.has("sessionId") && self.opened.is_none() {
            self.header(record, written);
        } else if !["$patch", "$rewindTo", "sessionId"].iter().any(|key| record.has(key)) {
            return Err(Unknown(String::new()));
        }
        Ok(())
    }

    fn has_head(&self) -> bool {
        self.last_prompt.is_some()
    }

    fn skip_ahead(&mut self) {
        let Chat { id, role, details, opened, .. } = std::mem::take(self);
        // Whatever is read first may be in the middle of copies.
        *self = Chat { id, role, details, opened, copying: Copying::Yes, ..Chat::default() };
    }

    fn footing(&self) -> Footing {
        match self.turn.phase {
            Phase::Unknown => Footing::None,
            _ if self.last_prompt.is_some() => Footing::Firm,
            _ => Footing::Loose,
        }
    }
}

impl Conversation for Chat {
    fn turn(&self) -> &Turn {
        &self.turn
    }

    fn evidence(&self) -> Evidence {
        Evidence { role: self.role.clone(), details: self.details.clone(), ..Evidence::default() }
    }

    fn hold(&self) -> Duration {
        match self.turn.phase {
            Phase::Answered(_) if self.turn.said.is_some() => TIME_TO_ADD_CALLS,
            Phase::Answered(_) => TIME_TO_ADD_TO_NOTHING,
            _ => Duration::ZERO,
        }
    }
}

fn text_of(message: &Object) -> String {
    let parts = || message.objects("content").iter().filter_map(|part| part.text("text")).collect();
    message.string("content").unwrap_or_else(parts)
}
