//! Translates the records of a Claude Code transcript into events.

use jiff::Timestamp;

use super::about::{About, FIRST_WITH_PENDING_COUNT};
use super::answers::Answers;
use super::calls::Calls;
use super::prompts::{Asker, Input};
use super::sequel::Sequel;
use crate::details::{Reason, title_from};
use crate::evidence::{Evidence, Role};
use crate::excerpt::Excerpt;
use crate::ids::{Mark, SessionId};
use crate::jsonl::{Bulk, Footing, Format, Object, Unknown};
use crate::transcript::Conversation;
use crate::turn::{Event, Phase, Turn};

#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "agent-color", "agent-name", "agent-setting", "api-request-blob", "api-request-route", "api-request-shape",
    "atis-latch", "bridge-session", "cost-state", "declined-call", "file-history-delta", "file-history-snapshot",
    "last-prompt", "mode", "permission-mode", "pr-link", "summary", "tag", "tools-used", "worktree-state",
    "away_summary", "bridge_status", "informational", "model_refusal_no_fallback",
];

#[derive(Debug, Clone, Default)]
pub(super) struct Records {
    pub(super) id: SessionId,
    pub(super) role: Role,
    turn: Turn,
    pub(super) about: About,
    pub(super) calls: Calls,
    pub(super) answers: Answers,
    sequel: Sequel,
    /// Who asked for the last turn that did not start by itself.
    pub(super) asker: Option<Asker>,
    /// The conversation has gone on under another id.
    has_moved: bool,
    awaited: Awaited,
    /// These two tell whether the records read reach back far enough.
    has_prompt: bool,
    has_title: bool,
}

/// What the turn has been waiting for since its last record.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Awaited {
    #[default]
    Nothing,
    /// The output of a command that runs in a subagent of its own.
    ForkedCommand,
    /// The model's first words, for which it has or has not been asked yet.
    FirstWords { is_requested: bool },
    /// The model's response to a request.
    Response,
}

impl Records {
    pub(super) fn new(id: SessionId, role: Role) -> Records {
        Records { id, role, ..Records::default() }
    }

    fn user(&mut self, record: &Object) -> Vec<Event> {
        match Input::of(record) {
            Input::Results(calls) => {
                self.sequel.note_result(record, &calls, &self.turn);
                self.awaited = Awaited::Nothing;
                calls.into_iter().map(Event::Returned).collect()
            }
            Input::Interruption => vec![Event::Dropped],
            Input::HookFeedback => vec![Event::Continued],
            Input::LocalCommand => vec![Event::UserActed],
            Input::Aside => Vec::new(),
            Input::Prompt { asker, text } => {
                self.sequel.note_prompt(asker, &text);
                self.answers.note_prompt();
                self.calls.note_prompt(record);
                if asker != Asker::Itself {
                    self.about.note_prompt(&text);
                    (self.asker, self.has_prompt) = (Some(asker), true);
                }
                let is_forked = asker == Asker::Human && text.starts_with('/') && !record.has("turnPosition");
                self.awaited = if is_forked {
                    Awaited::ForkedCommand
                } else {
                    Awaited::FirstWords { is_requested: false }
                };
                vec![Event::Prompted]
            }
        }
    }

    fn assistant(&mut self, record: &Object, mark: Mark) -> Vec<Event> {
        let message = record.object("message");
        let blocks = message.objects("content");
        let text = blocks.last().filter(|block| block.word("type") == "text").map(|block| block.word("text"));
        self.awaited = Awaited::Nothing;
        if record.is_true("isApiErrorMessage") {
            let said = Excerpt::of(&text.unwrap_or_default()).map(Event::Said);
            return [Event::Failed(mark, reason_to_fail(record))].into_iter().chain(said).collect();
        }
        if message.word("model") == "<synthetic>" {
            return Vec::new();
        }
        self.about.note_usage(&message.object("usage"));
        let uses = blocks.iter().filter(|block| block.word("type") == "tool_use");
        let calls: Vec<Event> = uses.flat_map(|block| self.calls.note_use(block, &self.turn)).collect();
        // Each block is a record with the whole message's stop reason, so thinking can say `end_turn` too.
        if !calls.is_empty() || text.is_none() && !blocks.is_empty() {
            return [Event::Continued].into_iter().chain(calls).collect();
        }
        let ending = self.sequel.ending(mark.clone());
        self.answers.note_text(&message, &text.unwrap_or_default(), mark, ending, &self.about, &self.turn)
    }

    fn system(&mut self, record: &Object, mark: Mark) -> Result<Vec<Event>, Unknown> {
        let is_unanswered = matches!(self.awaited, Awaited::FirstWords { .. } | Awaited::ForkedCommand);
        Ok(match &*record.word("subtype") {
            // That of the turn before can land behind a queued prompt.
            "turn_duration" if is_unanswered => Vec::new(),
            "turn_duration" => {
                let is_pending = |count| record.get::<u64>(count).is_some_and(|count| count > 0);
                if !self.about.is_before(FIRST_WITH_PENDING_COUNT) {
                    self.sequel.forget_agents();
                }
                let is_delegated =
                    is_pending("pendingBackgroundAgentCount") || is_pending("pendingWorkflowCount");
                vec![if is_delegated { Event::Delegated } else { self.sequel.ending(mark) }]
            }
            "stop_hook_summary" => self.answers.note_hooks(record, self.sequel.ending(mark), &self.turn),
            "compact_boundary" => {
                let compaction = record.object("compactMetadata");
                self.about.note_tokens(compaction.get("postTokens").unwrap_or_default());
                vec![if compaction.word("trigger") == "manual" { Event::Dropped } else { Event::Stirred }]
            }
            "microcompact_boundary" => vec![Event::Stirred],
            "api_error" => Vec::from_iter(self.if_open(Event::Retried)),
            "scheduled_task_fire" => {
                self.sequel.note_firing(record);
                Vec::new()
            }
            "local_command" => self.local_command(&record.word("content"), mark),
            kind if BOOKKEEPING.contains(&kind) => Vec::new(),
            kind => return Err(Unknown(format!("system/{kind}"))),
        })
    }

    fn local_command(&mut self, content: &str, mark: Mark) -> Vec<Event> {
        let output = content.strip_prefix("<local-command-stdout>");
        let Some(output) = output.filter(|_| self.awaited == Awaited::ForkedCommand) else {
            return vec![Event::UserActed];
        };
        self.awaited = Awaited::Nothing;
        let said = Excerpt::of_answer(output.trim_end_matches("</local-command-stdout>")).map(Event::Said);
        [Event::Completed(mark)].into_iter().chain(said).collect()
    }

    /// A request that follows another with nothing in between is a retry.
    fn request(&mut self) -> Option<Event> {
        self.calls.note_request(&self.turn);
        let (awaited, event) = match self.awaited {
            Awaited::Nothing => (Awaited::Response, Event::Stirred),
            Awaited::ForkedCommand | Awaited::FirstWords { is_requested: false } => {
                (Awaited::FirstWords { is_requested: true }, Event::Stirred)
            }
            awaited => (awaited, Event::Retried),
        };
        self.awaited = awaited;
        self.if_open(event)
    }

    fn if_open(&self, event: Event) -> Option<Event> {
        (self.turn.phase == Phase::Open).then_some(event)
    }

    /// The records that say nothing of how far the turn is.
    fn other(&mut self, kind: &str, record: &Object) -> Result<(), Unknown> {
        match kind {
            "attachment" => self.sequel.note_attachment(record, &self.turn),
            "queue-operation" => {
                self.sequel.note_report(&record.word("content"));
                self.about.note_queueing();
            }
            "custom-title" => {
                (self.about.custom_title, self.has_title) = (title_from(&record.word("customTitle")), true);
            }
            "ai-title" => {
                (self.about.generated_title, self.has_title) = (title_from(&record.word("aiTitle")), true);
            }
            "relocated" => self.about.note_relocation(record),
            kind if BOOKKEEPING.contains(&kind) => {}
            kind => return Err(Unknown(kind.to_owned())),
        }
        Ok(())
    }
}

impl Format for Records {
    const BULK: Bulk = &["message", "content"];

    fn read(&mut self, record: &Object, written: Timestamp) -> Result<(), Unknown> {
        let kind = record.word("type");
        let at = record.time("timestamp").unwrap_or(written);
        let mark = || record.mark("uuid").unwrap_or_else(|| Mark::new(at.to_string()));
        if matches!(&*kind, "user" | "assistant" | "system") {
            self.about.note_surroundings(record);
        }
        if let Role::Subagent { parent: parent @ None } = &mut self.role {
            *parent = record.get("sessionId");
        }
        let is_from_child = record.is_true("isSidechain") && !matches!(self.role, Role::Subagent { .. });
        let events = match &*kind {
            _ if is_from_child => vec![Event::Stirred],
            "user" => self.user(record),
            "assistant" => self.assistant(record, mark()),
            "system" => self.system(record, mark())?,
            "call-started" => {
                self.awaited = Awaited::Nothing;
                self.calls.note_start(record, &self.turn)
            }
            "api-request" => Vec::from_iter(self.request()),
            "progress" => Vec::from_iter(self.if_open(Event::Stirred)),
            "continued-in" => {
                self.has_moved = true;
                vec![Event::Dropped]
            }
            kind => return self.other(kind, record),
        };
        for event in events {
            self.has_moved &= event != Event::Prompted;
            self.answers.note_event(&event, at, &self.turn);
            self.turn.apply(event, at);
        }
        if self.sequel.recurs() && matches!(self.turn.phase, Phase::Answered(_) | Phase::Completed(_)) {
            self.turn.apply(Event::Recurs, at);
        }
        Ok(())
    }

    fn has_head(&self) -> bool {
        // The title is made during the first turn.
        self.has_prompt
            && (self.has_title || self.role != Role::Conversation || !self.turn.phase.is_running())
    }

    fn skip_ahead(&mut self) {
        (self.turn, self.calls, self.awaited, self.has_prompt, self.has_title) = Default::default();
    }

    fn footing(&self) -> Footing {
        match self.turn.phase {
            Phase::Unknown => Footing::None,
            // A bare `turn_duration` may follow a failure too large to have been reached yet.
            Phase::Completed(_) if self.turn.began.is_none() => Footing::None,
            _ if self.role != Role::Conversation || self.has_prompt && self.has_title => Footing::Firm,
            _ => Footing::Loose,
        }
    }
}

impl Conversation for Records {
    fn turn(&self) -> &Turn {
        &self.turn
    }

    fn evidence(&self) -> Evidence {
        Evidence {
            id: self.id.clone(),
            role: self.role.clone(),
            is_archived: self.has_moved,
            disagreement: self.answers.misjudgement,
            details: self.about.details(),
            ..Evidence::default()
        }
    }
}

fn reason_to_fail(record: &Object) -> Reason {
    match (&*record.word("error"), record.get::<u16>("apiErrorStatus")) {
        ("billing_error", _) | (_, Some(402)) => Reason::Billing,
        ("rate_limit", _) | (_, Some(429)) => Reason::RateLimit,
        ("authentication_failed", _) | (_, Some(401)) => Reason::SignIn,
        _ => Reason::Api,
    }
}
