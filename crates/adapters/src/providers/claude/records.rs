//! Translates the records of a Claude Code transcript into events.

use jiff::Timestamp;

use super::about::{About, FIRST_WITH_PENDING_COUNT, FIRST_WITH_TURN_DURATION};
use super::reason_to_ask;
use crate::details::{Reason, title_from};
use crate::evidence::{Evidence, Role};
use crate::ids::{Mark, SessionId};
use crate::jsonl::{Bulk, Footing, Format, Object, Unknown};
use crate::transcript::Conversation;
use crate::turn::{Event, Phase, Turn};

const INTERRUPTIONS: &[&str] =
    &["[Request interrupted by user]", "[Request interrupted by user for tool use]"];
const LOCAL_COMMANDS: &[&str] = &["<command-name>", "<local-command-", "<bash-", "<user-memory-input>"];
#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "agent-color", "agent-name", "agent-setting", "api-request-blob", "api-request-route", "api-request-shape",
    "atis-latch", "attachment", "cost-state", "declined-call", "file-history-delta", "file-history-snapshot",
    "last-prompt", "mode", "permission-mode", "pr-link", "tag", "tools-used", "worktree-state",
    "away_summary", "informational",
];

#[derive(Debug, Clone, Default)]
pub(super) struct Records {
    pub(super) id: SessionId,
    pub(super) role: Role,
    turn: Turn,
    pub(super) about: About,
    /// The background agents launched since the user's last prompt that have not reported back.
    background: Vec<String>,
    /// The last call wrote a plan file, so the next permission asked for is to go ahead with it.
    pub(super) has_drafted_plan: bool,
    /// The id of the last message that ended a turn.
    last_answer: Option<String>,
    /// The model has said nothing since the prompt.
    is_unanswered: bool,
    /// These two tell whether the records read reach back far enough.
    has_prompt: bool,
    has_title: bool,
}

impl Records {
    pub(super) fn new(id: SessionId, role: Role) -> Records {
        Records { id, role, ..Records::default() }
    }

    fn user(&mut self, record: &Object) -> Vec<Event> {
        let message = record.object("message");
        let blocks = message.objects("content");
        let results = blocks.iter().filter(|block| block.word("type") == "tool_result");
        let mut events: Vec<Event> =
            results.filter_map(|block| block.mark("tool_use_id")).map(Event::Returned).collect();
        // Editors put what they add before the user's own words.
        let text = blocks
            .iter()
            .rev()
            .find_map(|block| block.text("text"))
            .or_else(|| message.text("content"))
            .unwrap_or_default();
        // What the user typed is a prompt, whichever marker it quotes.
        let is_typed = record.object("origin").word("kind") == "human" || record.has("promptSource");
        let is_interruption = !is_typed && INTERRUPTIONS.contains(&&*text);
        if !events.is_empty() || is_interruption {
            // It repeats the tool's whole output, so it is read only where it can matter.
            let is_delegating = self.turn.calls.iter().any(|call| matches!(&*call.tool, "Agent" | "Task"));
            let result = if is_delegating { record.object("toolUseResult") } else { Default::default() };
            if result.word("status") == "async_launched" {
                self.background.extend(result.string("agentId"));
            }
            events.extend(is_interruption.then_some(Event::Dropped));
            return events;
        }

        let is_meta = record.is_true("isMeta") || record.is_true("isCompactSummary");
        let event = if self.note_report(&text) {
            Some(Event::Prompted)
        } else if is_meta {
            text.starts_with("Stop hook feedback:").then_some(Event::Continued)
        } else if !is_typed && LOCAL_COMMANDS.iter().any(|tag| text.starts_with(tag)) {
            Some(Event::UserActed)
        } else {
            self.about.note_prompt(&text);
            (self.has_prompt, self.has_drafted_plan) = (true, false);
            self.background.clear();
            Some(Event::Prompted)
        };
        Vec::from_iter(event)
    }

    fn assistant(&mut self, record: &Object, mark: Mark) -> Vec<Event> {
        if record.is_true("isApiErrorMessage") {
            return vec![Event::Failed(mark, reason_to_fail(record))];
        }
        let message = record.object("message");
        if message.word("model") == "<synthetic>" {
            return Vec::new();
        }
        self.about.note_usage(&message.object("usage"));
        let blocks = message.objects("content");
        let mut events = vec![Event::Continued];
        for block in blocks.iter().filter(|block| block.word("type") == "tool_use") {
            let call = block.mark("id").unwrap_or_default();
            // One that is known already has started, so the user has answered it.
            let ask = reason_to_ask(&block.word("name")).filter(|_| !self.turn.is_calling(&call));
            events.push(self.call(call.clone(), block));
            events.extend(ask.map(|reason| Event::Asked { call, reason, excerpt: None }));
        }
        // Each block is a record with the whole message's stop reason, so thinking can say `end_turn` too.
        if events.len() > 1 || blocks.last().is_some_and(|block| block.word("type") != "text") {
            return events;
        }
        match message.text("stop_reason").as_deref() {
            // Newer terminals confirm the end, after Stop hooks have had the chance to resume the turn.
            Some("end_turn" | "stop_sequence" | "stop" | "refusal")
                if self.about.is_terminal_since(FIRST_WITH_TURN_DURATION) =>
            {
                vec![Event::Answered(mark)]
            }
            Some("end_turn" | "stop_sequence" | "stop" | "refusal") => {
                // A later block of an answer that has ended the turn already is not a new turn.
                let earlier = std::mem::replace(&mut self.last_answer, message.string("id"));
                let is_continued =
                    matches!(self.turn.phase, Phase::Completed(_)) && earlier == self.last_answer;
                if is_continued { Vec::new() } else { vec![Event::Answered(mark.clone()), self.ending(mark)] }
            }
            None if self.turn.calls.is_empty() => vec![Event::Answered(mark)],
            _ => events,
        }
    }

    fn system(&mut self, record: &Object, mark: Mark) -> Result<Vec<Event>, Unknown> {
        let event = match &*record.word("subtype") {
            // That of the turn before can land behind a queued prompt.
            "turn_duration" if self.is_unanswered => None,
            "turn_duration" => {
                let is_pending = |count| record.get::<u64>(count).is_some_and(|count| count > 0);
                let is_delegated =
                    is_pending("pendingBackgroundAgentCount") || is_pending("pendingWorkflowCount");
                if !self.about.is_before(FIRST_WITH_PENDING_COUNT) {
                    self.background.clear();
                }
                Some(if is_delegated { Event::Delegated } else { self.ending(mark) })
            }
            "stop_hook_summary" => {
                let may_block = record.get::<[u8; 0]>("hookErrors").is_none() && record.has("hookErrors");
                let ends = matches!(self.turn.phase, Phase::Answered(_)) && !may_block;
                ends.then(|| self.ending(mark))
            }
            "compact_boundary" if record.object("compactMetadata").word("trigger") == "manual" => {
                Some(Event::Dropped)
            }
            "compact_boundary" | "microcompact_boundary" | "api_error" => Some(Event::Stirred),
            "local_command" => Some(Event::UserActed),
            kind if BOOKKEEPING.contains(&kind) => None,
            kind => return Err(Unknown(format!("system/{kind}"))),
        };
        Ok(Vec::from_iter(event))
    }

    fn ending(&self, mark: Mark) -> Event {
        if self.background.is_empty() { Event::Completed(mark) } else { Event::Delegated }
    }

    fn call(&mut self, call: Mark, block: &Object) -> Event {
        let tool = title_from(&block.word("name")).unwrap_or_default();
        let file = block.object("input").word("file_path").replace('\\', "/");
        self.has_drafted_plan = file.rsplit('/').nth(1) == Some("plans") && file.contains("/.claude");
        if matches!(&*tool, "TaskStop" | "TaskOutput") {
            self.background.clear();
        }
        Event::Called { call, tool, excerpt: None }
    }

    /// Whether `text` is a background task reporting back.
    fn note_report(&mut self, text: &str) -> bool {
        let is_report = text.starts_with("<task-notification>");
        self.background.retain(|agent| !is_report || !text.contains(&format!("<task-id>{agent}</task-id>")));
        is_report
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
                let call = record.mark("toolUseId").unwrap_or_default();
                vec![Event::Continued, self.call(call.clone(), record), Event::Replied(Some(call))]
            }
            "api-request" | "progress" if self.turn.phase == Phase::Open => vec![Event::Stirred],
            "api-request" | "progress" => Vec::new(),
            "queue-operation" => {
                self.note_report(&record.word("content"));
                self.about.note_queueing();
                Vec::new()
            }
            "custom-title" => {
                (self.about.custom_title, self.has_title) = (title_from(&record.word("customTitle")), true);
                Vec::new()
            }
            "ai-title" => {
                (self.about.generated_title, self.has_title) = (title_from(&record.word("aiTitle")), true);
                Vec::new()
            }
            kind if kind == "summary" || BOOKKEEPING.contains(&kind) => Vec::new(),
            kind => return Err(Unknown(kind.to_owned())),
        };
        self.is_unanswered = events.contains(&Event::Prompted) || self.is_unanswered && kind != "assistant";
        events.into_iter().for_each(|event| self.turn.apply(event, at));
        Ok(())
    }

    fn has_head(&self) -> bool {
        // The title is made during the first turn.
        self.has_prompt
            && (self.has_title || self.role != Role::Conversation || !self.turn.phase.is_running())
    }

    fn skip_ahead(&mut self) {
        (self.turn, self.is_unanswered, self.has_prompt, self.has_title) = Default::default();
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
