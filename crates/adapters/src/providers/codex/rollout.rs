//! Translates the records of a Codex rollout into events.
//!
//! An old file keeps its old shapes when a new Codex resumes it, so each record is taken as it comes.

use jiff::Timestamp;

use super::approvals::{Policy, Request};
use super::identity;
use super::limits::{note_usage, reason_to_fail};
use crate::details::{Details, Reason, title_from};
use crate::evidence::{Evidence, Role};
use crate::ids::{Mark, SessionId};
use crate::jsonl::{Bulk, Footing, Format, Object, Unknown};
use crate::transcript::Conversation;
use crate::turn::{Event, Phase, Turn};

#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "inter_agent_communication_metadata", "retained_context", "token_usage_record",
    "additional_tools", "ghost_snapshot", "message",
    "raw_response_completed", "thread_goal_updated", "thread_name_updated",
];
/// Signs of life that say nothing more.
#[rustfmt::skip]
const ACTIVITY: &[&str] = &[
    "agent_message", "agent_reasoning", "agent_reasoning_raw_content", "compaction", "context_compacted",
    "image_generation_call", "local_shell_call", "mcp_tool_call_end", "reasoning", "tool_search_call",
    "tool_search_output", "web_search_call", "web_search_end",
];

#[derive(Debug, Clone, Default)]
pub(super) struct Rollout {
    pub(super) id: SessionId,
    pub(super) role: Role,
    turn: Turn,
    pub(super) details: Details,
    policy: Policy,
    pub(super) requests: Vec<Request>,
    /// Its owner was last known by its lock, as even an old file's is once a new Codex resumes it.
    pub(super) was_locked: bool,
    has_meta: bool,
    /// The thread that this one was forked from, and when.
    pub(super) origin: Option<(SessionId, Timestamp)>,
    seen: Seen,
}

/// What the latest turn has shown. It tells what a completion without a last message means.
#[derive(Debug, Clone, Copy, Default)]
struct Seen {
    start: bool,
    prompt: Option<PromptShape>,
    /// A plan or a review's findings.
    result: bool,
    error: Option<Reason>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum PromptShape {
    Legacy,
    Item,
}

impl Rollout {
    pub(super) fn new(id: SessionId) -> Rollout {
        Rollout { id, ..Rollout::default() }
    }

    fn meta(&mut self, meta: &Object, at: Timestamp) -> Event {
        self.id = meta.get("id").unwrap_or(self.id.clone());
        (self.role, self.has_meta) = (identity::role(meta), true);
        self.origin = meta.get("forked_from_id").map(|thread| (thread, at));
        self.details.client = identity::client(meta);
        self.details.cwd = meta.string("cwd");
        self.details.branch = meta.object("git").string("branch");
        self.details.version = meta.string("cli_version");
        Event::Dropped
    }

    fn event(&mut self, event: &Object, at: Timestamp) -> Result<Option<Event>, Unknown> {
        let kind = event.word("type");
        let item = event.object("item");
        let name = if kind == "item_completed" { item.word("type") } else { kind.clone() };
        Ok(match &*name {
            "task_started" | "task_complete" | "turn_aborted" if self.is_replayed(event) => {
                Some(Event::Dropped)
            }
            "task_started" | "turn_started" | "entered_review_mode" | "EnteredReviewMode" => {
                self.seen = Seen { start: true, ..Seen::default() };
                Some(Event::Prompted)
            }
            "task_complete" | "turn_complete" => self.closing(event, at),
            "turn_aborted" | "thread_rolled_back" => Some(Event::Dropped),
            "user_message" => Some(self.prompt(PromptShape::Legacy, &event.word("message"))),
            "UserMessage" => {
                let text = item.objects("content").iter().find_map(|part| part.text("text"));
                Some(self.prompt(PromptShape::Item, &text.unwrap_or_default()))
            }
            "Plan" | "ExitedReviewMode" | "exited_review_mode" => {
                self.seen.result = true;
                Some(Event::Stirred)
            }
            "error" => {
                self.seen.error = Some(reason_to_fail(event));
                None
            }
            "CommandExecution" | "FileChange" | "exec_command_end" | "patch_apply_end" => {
                let call = item.mark("id").or_else(|| event.mark("call_id"));
                self.finish_step(call, event.millis("started_at_ms"), at);
                self.stirred_if_open()
            }
            "token_count" => {
                note_usage(&mut self.details, event);
                None
            }
            "thread_settings_applied" => {
                self.policy.read_settings(&event.object("thread_settings"));
                None
            }
            _ if kind == "item_completed" => self.stirred_if_open(),
            kind => other("event_msg", kind)?,
        })
    }

    fn response(&mut self, item: &Object, at: Timestamp) -> Result<Vec<Event>, Unknown> {
        let call = || item.mark("call_id").unwrap_or_default();
        Ok(match &*item.word("type") {
            "function_call" | "custom_tool_call" => {
                let tool = title_from(&item.word("name")).unwrap_or_default();
                let input = item.text("input").or_else(|| item.text("arguments")).unwrap_or_default();
                self.requests.extend(self.policy.request(&call(), &tool, &input, at));
                let ask = match &*tool {
                    "request_user_input" => Some(Event::Asked { excerpt: None, call: call(), reason: Reason::Question }),
                    // This call returns at once, while its question stands until the next message.
                    "request_user_input_async" => Some(Event::Asked {
excerpt: None,
                        call: Mark::new(format!("{}-async", call())),
                        reason: Reason::Question,
                    }),
                    _ => None,
                };
                [Event::Called { call: call(), tool, excerpt: None }].into_iter().chain(ask).collect()
            }
            "function_call_output" | "custom_tool_call_output" => vec![Event::Returned(call())],
            kind => Vec::from_iter(other("response_item", kind)?),
        })
    }

    /// Any closer closes the open turn: after `/review` the two ids differ.
    fn closing(&mut self, event: &Object, at: Timestamp) -> Option<Event> {
        let mark = event.mark("turn_id").unwrap_or_else(|| Mark::new(at.to_string()));
        let seen = self.seen;
        if event.has("error") {
            Some(Event::Failed(mark, reason_to_fail(&event.object("error"))))
        } else if event.has("last_agent_message") || seen.result {
            Some(Event::Completed(mark))
        } else if seen.error.is_some() || seen.prompt == Some(PromptShape::Legacy) {
            // Old versions show a failure only by leaving the prompt unanswered.
            let is_limited = self.details.rate_limits.iter().any(|limit| limit.used_percent >= 100.0);
            Some(Event::Failed(
                mark,
                seen.error.unwrap_or(if is_limited { Reason::RateLimit } else { Reason::Api }),
            ))
        } else if seen.prompt.is_some() {
            Some(Event::Completed(mark))
        } else {
            // `/compact` or a `!` command.
            self.turn.phase.is_running().then_some(Event::Dropped)
        }
    }

    /// A fork can replay its parent's turns with fresh stamps, but their ids are older than its own.
    fn is_replayed(&self, event: &Object) -> bool {
        let ages = identity::born(&event.word("turn_id")).zip(identity::born(self.id.as_str()));
        self.origin.is_some() && ages.is_some_and(|(turn, thread)| turn < thread)
    }

    fn prompt(&mut self, shape: PromptShape, text: &str) -> Event {
        self.seen.prompt = Some(shape);
        self.details.title = self.details.title.take().or_else(|| title_from(text));
        Event::Replied(None)
    }

    /// These also trail a turn, so one alone does not show that a turn is open.
    fn stirred_if_open(&self) -> Option<Event> {
        (self.turn.phase == Phase::Open).then_some(Event::Stirred)
    }

    fn finish_step(&mut self, call: Option<Mark>, started: Option<Timestamp>, at: Timestamp) {
        // The steps of a script have ids of their own. One that began earlier ran in the background.
        let is_named = call.as_ref().is_some_and(|call| self.turn.is_calling(call));
        let is_its = |request: &&mut Request| match is_named {
            true => Some(&request.call) == call.as_ref(),
            false => started.is_some_and(|started| started >= request.since()),
        };
        if let Some(request) = self.requests.iter_mut().find(is_its) {
            request.finish_step(at);
        }
    }
}

impl Format for Rollout {
    const BULK: Bulk = &["payload", "item"];

    fn read(&mut self, record: &Object, written: Timestamp) -> Result<(), Unknown> {
        let at = record.time("timestamp").unwrap_or(written);
        let payload = record.object("payload");
        let mut events = Vec::new();
        match &*record.word("type") {
            // A fork repeats its parent's after its own.
            "session_meta" => events.extend((!self.has_meta).then(|| self.meta(&payload, at))),
            "event_msg" => events.extend(self.event(&payload, at)?),
            "response_item" => events = self.response(&payload, at)?,
            "turn_context" => self.policy.read_settings(&payload),
            "world_state" => self.policy.read_world_state(&payload.object("state")),
            "compacted" => events.extend(self.stirred_if_open()),
            kind if BOOKKEEPING.contains(&kind) => {}
            kind => return Err(Unknown(kind.to_owned())),
        }
        events.into_iter().for_each(|event| self.turn.apply(event, at));
        self.requests.retain(|request| self.turn.is_calling(&request.call));
        Ok(())
    }

    fn has_head(&self) -> bool {
        self.has_meta && (self.details.title.is_some() || self.role != Role::Conversation)
    }

    fn skip_ahead(&mut self) {
        (self.turn, self.seen) = Default::default();
        self.requests.clear();
    }

    fn footing(&self) -> Footing {
        match self.turn.phase {
            Phase::Unknown => Footing::None,
            _ if self.seen.start => Footing::Firm,
            _ => Footing::Loose,
        }
    }
}

impl Conversation for Rollout {
    fn turn(&self) -> &Turn {
        &self.turn
    }

    fn evidence(&self) -> Evidence {
        Evidence {
            id: self.id.clone(),
            role: self.role.clone(),

            approval: self.requests.iter().find_map(Request::ask),
            details: self.details.clone(),
            ..Evidence::default()
        }
    }
}

fn other(family: &str, kind: &str) -> Result<Option<Event>, Unknown> {
    match kind {
        _ if ACTIVITY.contains(&kind) => Ok(Some(Event::Stirred)),
        _ if BOOKKEEPING.contains(&kind) => Ok(None),
        _ => Err(Unknown(format!("{family}/{kind}"))),
    }
}
