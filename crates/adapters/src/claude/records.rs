//! Translates the records of a Claude Code transcript into events.

use jiff::Timestamp;

use super::{client_of, reason_to_ask};
use crate::details::{Context, Details, Reason, title_from};
use crate::evidence::{Evidence, Role};
use crate::ids::{Mark, SessionId};
use crate::jsonl::{Footing, Format, Object, Unknown};
use crate::parser::is_at_least;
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
    details: Details,
    pub(super) entrypoint: Option<String>,
    custom_title: Option<String>,
    generated_title: Option<String>,
    first_prompt: Option<String>,
    /// The background agents launched since the user's last prompt that have not reported back.
    background: Vec<String>,
    /// The last call wrote a plan file, so the next permission asked for is to go ahead with it.
    pub(super) has_drafted_plan: bool,
    /// Before entrypoints were recorded, this was the only sign of a `-p` run.
    pub(super) starts_queued: bool,
    has_prompt: bool,
    has_title: bool,
}

impl Records {
    pub(super) fn new(id: SessionId, role: Role) -> Records {
        Records { id, role, ..Records::default() }
    }

    pub(super) fn is_terminal_since(&self, version: [u32; 3]) -> bool {
        self.entrypoint.as_deref() == Some("cli")
            && is_at_least(self.details.version.as_deref(), version) == Some(true)
    }

    fn user(&mut self, record: &Object) -> Vec<Event> {
        let message = record.object("message");
        let blocks = message.objects("content");
        let results = blocks.iter().filter(|block| block.word("type") == "tool_result");
        let mut events: Vec<Event> =
            results.filter_map(|block| block.mark("tool_use_id")).map(Event::Returned).collect();
        let block_text = blocks.iter().find_map(|block| block.text("text"));
        // What the user typed is a prompt, whichever marker it quotes.
        let is_typed = record.object("origin").word("kind") == "human" || record.has("promptSource");
        let is_interruption =
            !is_typed && block_text.as_deref().is_some_and(|text| INTERRUPTIONS.contains(&text));
        if !events.is_empty() || is_interruption {
            let result = record.object("toolUseResult");
            if result.word("status") == "async_launched" {
                self.background.extend(result.string("agentId"));
            }
            events.extend(is_interruption.then_some(Event::Dropped));
            return events;
        }
        let text = block_text.or_else(|| message.text("content")).unwrap_or_default();
        let is_meta = record.is_true("isMeta") || record.is_true("isCompactSummary");
        let event = if self.note_report(&text) {
            Some(Event::Prompted)
        } else if is_meta {
            text.starts_with("Stop hook feedback:").then_some(Event::Continued)
        } else if !is_typed && LOCAL_COMMANDS.iter().any(|tag| text.starts_with(tag)) {
            Some(Event::UserActed)
        } else {
            self.note_prompt(&text);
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
        self.note_usage(&message.object("usage"));
        let blocks = message.objects("content");
        let mut events = vec![Event::Continued];
        for block in blocks.iter().filter(|block| block.word("type") == "tool_use") {
            let call = block.mark("id").unwrap_or_default();
            // One that is known already has started, so the user has answered it.
            let ask = reason_to_ask(&block.word("name")).filter(|_| !self.turn.is_calling(&call));
            events.push(self.call(call.clone(), block));
            events.extend(ask.map(|reason| Event::Asked { call, reason }));
        }
        // Each block is a record with the whole message's stop reason, so thinking can say `end_turn` too.
        if events.len() > 1 || blocks.last().is_some_and(|block| block.word("type") != "text") {
            return events;
        }
        match message.text("stop_reason").as_deref() {
            // Newer terminals confirm the end, after Stop hooks have had the chance to resume the turn.
            Some("end_turn" | "stop_sequence" | "stop" | "refusal")
                if self.is_terminal_since([2, 1, 122]) =>
            {
                vec![Event::Answered(mark)]
            }
            Some("end_turn" | "stop_sequence" | "stop" | "refusal") => {
                // A later block of an answer that has ended the turn already is not a new turn.
                let is_continued = matches!(self.turn.phase, Phase::Completed(_));
                if is_continued { Vec::new() } else { vec![Event::Answered(mark.clone()), self.ending(mark)] }
            }
            None if self.turn.calls.is_empty() => vec![Event::Answered(mark)],
            _ => events,
        }
    }

    fn system(&mut self, record: &Object, mark: Mark) -> Result<Vec<Event>, Unknown> {
        let event = match &*record.word("subtype") {
            "turn_duration" => {
                let is_pending = |count| record.get::<u64>(count).is_some_and(|count| count > 0);
                let is_delegated =
                    is_pending("pendingBackgroundAgentCount") || is_pending("pendingWorkflowCount");
                Some(if is_delegated { Event::Delegated } else { Event::Completed(mark) })
            }
            "stop_hook_summary" => {
                let may_block = record.get::<[u8; 0]>("hookErrors").is_none() && record.has("hookErrors");
                let is_confirmed_later = self.is_terminal_since([2, 1, 122]);
                let ends = matches!(self.turn.phase, Phase::Answered(_)) && !may_block && !is_confirmed_later;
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
        Event::Called { call, tool }
    }

    /// Whether `text` is a background task reporting back.
    fn note_report(&mut self, text: &str) -> bool {
        let is_report = text.starts_with("<task-notification>");
        self.background.retain(|agent| !is_report || !text.contains(&format!("<task-id>{agent}</task-id>")));
        is_report
    }

    fn note_prompt(&mut self, text: &str) {
        (self.has_prompt, self.has_drafted_plan) = (true, false);
        self.background.clear();
        if self.first_prompt.is_none() {
            let command = text.split_once("<command-name>").and_then(|(_, rest)| rest.split_once('<'));
            let command = command.filter(|_| text.starts_with("<command-")).map(|(name, _)| name);
            self.first_prompt = title_from(command.unwrap_or(text));
        }
    }

    fn note_usage(&mut self, usage: &Object) {
        let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let tokens = counts.iter().filter_map(|count| usage.get::<u64>(count)).fold(0, u64::saturating_add);
        if tokens > 0 {
            self.details.context = Some(Context { tokens, window: None });
        }
    }

    fn note_surroundings(&mut self, record: &Object) {
        // The first folder is the project. Later ones follow the agent's `cd`.
        self.details.cwd = self.details.cwd.take().or_else(|| record.string("cwd"));
        self.details.branch = record.string("gitBranch").or(self.details.branch.take());
        self.details.version = record.string("version").or(self.details.version.take());
        self.entrypoint = record.string("entrypoint").or(self.entrypoint.take());
        if let Role::Subagent { parent: parent @ None } = &mut self.role {
            *parent = record.text("sessionId").map(SessionId::new);
        }
    }
}

impl Format for Records {
    fn read(&mut self, record: &Object, written: Timestamp) -> Result<(), Unknown> {
        let kind = record.word("type");
        let at = record.time("timestamp").unwrap_or(written);
        let mark = || record.mark("uuid").unwrap_or_else(|| Mark::new(at.to_string()));
        if matches!(&*kind, "user" | "assistant" | "system") {
            self.note_surroundings(record);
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
                self.starts_queued |= self.details.version.is_none();
                Vec::new()
            }
            "custom-title" => {
                (self.custom_title, self.has_title) = (title_from(&record.word("customTitle")), true);
                Vec::new()
            }
            "ai-title" => {
                (self.generated_title, self.has_title) = (title_from(&record.word("aiTitle")), true);
                Vec::new()
            }
            kind if kind == "summary" || BOOKKEEPING.contains(&kind) => Vec::new(),
            kind => return Err(Unknown(kind.to_owned())),
        };
        events.into_iter().for_each(|event| self.turn.apply(event, at));
        Ok(())
    }

    fn has_head(&self) -> bool {
        self.has_prompt
    }

    fn skip_ahead(&mut self) {
        (self.turn, self.has_prompt, self.has_title) = (Turn::default(), false, false);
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
        let title =
            self.custom_title.as_ref().or(self.generated_title.as_ref()).or(self.first_prompt.as_ref());
        let client = client_of(self.entrypoint.as_deref());
        Evidence {
            id: self.id.clone(),
            role: self.role.clone(),
            turn: self.turn.clone(),
            details: Details { title: title.cloned(), client, ..self.details.clone() },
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
