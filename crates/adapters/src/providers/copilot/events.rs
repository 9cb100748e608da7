//! Translates a Copilot session's log into events. Its subagents write to the same log.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use super::{SESSION_VARIABLE, calls};
use crate::details::{Context, Details, Reason, title_from};
use crate::errors::{excerpt_of_error, reason_for};
use crate::evidence::{Evidence, Role};
use crate::excerpt::Excerpt;
use crate::ids::{Mark, SessionId};
use crate::jsonl::{Bulk, Footing, Format, Object, Unknown};
use crate::transcript::Conversation;
use crate::turn::{Ask, Event, Phase, Turn};

/// There are over 70 types of record, so those that say nothing of a turn are known by their first word.
#[rustfmt::skip]
const FAMILIES: &[&str] = &[
    "assistant", "external_tool", "hook", "human_response", "model", "permission", "session", "skill",
    "subagent", "system", "tool", "user",
];
/// What follows an answer within this time is the agent's doing. No person is so quick.
const AT_ONCE: Duration = Duration::from_secs(1);
/// More prompts or subagents than there are at one time. It bounds memory if their ends are never written.
const MOST_OPEN: usize = 64;

#[derive(Debug, Clone, Default)]
pub(super) struct Log {
    pub(super) id: SessionId,
    pub(super) details: Details,
    /// What waits for the user, oldest first. A subagent can ask after the turn that started it has ended.
    pub(super) asks: Vec<Ask>,
    /// The subagents that are at work.
    pub(super) agents: BTreeSet<Mark>,
    /// It runs `/compact`, which does not count as busy in its own eyes.
    pub(super) is_compacting: bool,
    pub(super) is_closed: bool,
    /// It shut down as soon as its turn had ended, as only a headless run does.
    ran_alone: bool,
    turn: Turn,
    /// The model's last message calls no tool, so the end of that request is an answer.
    is_final: bool,
    has_prompt: bool,
}

impl Log {
    pub(super) fn new(id: SessionId) -> Log {
        Log { id, ..Log::default() }
    }

    /// What blocks the session, whoever asks.
    fn note_asks(&mut self, kind: &str, data: &Object, at: Timestamp) {
        let (asked, answered) = match kind {
            "permission.requested" => (calls::requested(data, at), None),
            "tool.execution_start" => (calls::asked(data, at), None),
            "permission.completed" => (None, data.mark("requestId")),
            "tool.execution_complete" => (None, data.mark("toolCallId")),
            _ => return,
        };
        self.asks.retain(|ask| Some(&ask.mark) != answered.as_ref());
        self.asks.extend(asked.filter(|_| self.asks.len() < MOST_OPEN));
    }

    fn of_subagent(&mut self, kind: &str, agent: Mark) -> Vec<Event> {
        match kind {
            "subagent.started" | "assistant.turn_start" if self.agents.len() < MOST_OPEN => {
                self.agents.insert(agent);
            }
            "subagent.completed" | "subagent.failed" => drop(self.agents.remove(&agent)),
            "assistant.message" | "tool.execution_complete" | "permission.completed" => {}
            _ => return Vec::new(),
        }
        vec![Event::Stirred]
    }

    fn of_turn(&mut self, kind: &str, data: &Object, mark: Mark, at: Timestamp) -> Vec<Event> {
        let said = |excerpt: Option<Excerpt>| excerpt.map(Event::Said);
        let events = match kind {
            "user.message" => [Some(self.prompt(data)), None],
            "assistant.turn_start" => {
                self.is_final = false;
                [Some(Event::Continued), None]
            }
            "assistant.message" => {
                self.is_final = data.objects("toolRequests").is_empty();
                let answer = self.is_final.then(|| Excerpt::of_answer(&data.word("content"))).flatten();
                // What was streamed before an interruption can be written after it.
                [
                    Some(if self.turn.phase == Phase::Idle { Event::Stirred } else { Event::Continued }),
                    said(answer),
                ]
            }
            "session.task_complete" => {
                self.is_final = data.get("success") != Some(false);
                [Some(Event::Stirred), said(Excerpt::of_answer(&data.word("summary")))]
            }
            "assistant.turn_end" if self.is_final && self.turn.phase == Phase::Open => {
                [Some(Event::Answered(mark)), None]
            }
            "tool.execution_start" if self.turn.phase == Phase::Open => [Some(calls::called(data)), None],
            "tool.execution_complete" => {
                [data.mark("toolCallId").filter(|call| self.turn.is_calling(call)).map(Event::Returned), None]
            }
            "permission.completed" => [Some(Event::Stirred), None],
            "system.notification" => {
                let news = data.object("kind");
                self.agents.retain(|agent| Some(agent) != news.mark("agentId").as_ref());
                let wakes =
                    matches!(&*news.word("type"), "agent_idle" | "agent_completed" | "shell_completed");
                [(wakes && matches!(self.turn.phase, Phase::Answered(_))).then_some(Event::Continued), None]
            }
            "session.error" if self.turn.phase == Phase::Open || self.has_just_ended(at) => {
                self.asks.clear();
                [
                    Some(Event::Failed(mark, reason_to_fail(data))),
                    said(excerpt_of_error(&data.word("message"))),
                ]
            }
            "abort" => [Some(self.drop_turn()), None],
            "tool.user_requested" => [Some(Event::UserActed), None],
            _ => [self.of_session(kind, data, at), None],
        };
        events.into_iter().flatten().collect()
    }

    fn of_session(&mut self, kind: &str, data: &Object, at: Timestamp) -> Option<Event> {
        match kind {
            "session.start" | "session.resume" => {
                self.details.version = data.string("copilotVersion").or(self.details.version.take());
                self.note_place(&data.object("context"));
                (self.agents, self.is_closed, self.ran_alone) = Default::default();
                Some(self.drop_turn())
            }
            "session.shutdown" => {
                (self.is_closed, self.ran_alone) = (true, self.has_just_ended(at));
                Some(self.drop_turn())
            }
            "session.compaction_start" if data.word("trigger") == "manual" => {
                self.is_compacting = self.turn.phase != Phase::Open;
                self.is_compacting.then_some(Event::Prompted)
            }
            "session.compaction_complete" => self.is_compacting.then(|| self.drop_turn()),
            "session.usage_checkpoint" => is_rewind(data).then_some(Event::UserActed),
            "session.context_changed" => {
                self.note_place(data);
                None
            }
            "session.usage_record" => {
                let usage = data.object("usage");
                let is_aside = usage.text("interactionType").is_some_and(|it| it != "conversation-agent");
                if let Some(tokens) = usage.get("inputTokens").filter(|_| !is_aside) {
                    self.details.context = Some(Context { tokens, window: usage.get("maxPromptTokens") });
                }
                None
            }
            _ => None,
        }
    }

    /// One with a `source` is the agent's own, as in autopilot.
    fn prompt(&mut self, data: &Object) -> Event {
        (self.is_final, self.is_compacting, self.is_closed) = (false, false, false);
        if data.has("source") && data.word("source") != "user" || data.word("delivery") == "steering" {
            return Event::Continued;
        }
        self.details.title = self.details.title.take().or_else(|| title_from(&data.word("content")));
        self.has_prompt = true;
        // Nothing can be typed while a dialog is open.
        self.asks.retain(|_| data.word("delivery") == "queued");
        Event::Prompted
    }

    fn drop_turn(&mut self) -> Event {
        (self.asks, self.is_final, self.is_compacting) = Default::default();
        Event::Dropped
    }

    fn has_just_ended(&self, at: Timestamp) -> bool {
        matches!(self.turn.phase, Phase::Answered(_) | Phase::Failed(..))
            && self.turn.heard.is_some_and(|heard| elapsed(heard, at) < AT_ONCE)
    }

    fn note_place(&mut self, context: &Object) {
        if let Some(cwd) = context.string("cwd") {
            (self.details.cwd, self.details.branch) = (Some(cwd), context.string("branch"));
        }
    }
}

impl Format for Log {
    const BULK: Bulk = &["data"];

    fn read(&mut self, record: &Object, written: Timestamp) -> Result<(), Unknown> {
        let (kind, data) = (record.word("type"), record.object("data"));
        if kind != "abort" && !kind.split_once('.').is_some_and(|(family, _)| FAMILIES.contains(&family)) {
            return Err(Unknown(kind.replace('.', "/")));
        }
        let at = record.time("timestamp").unwrap_or(written);
        self.note_asks(&kind, &data, at);
        let events = match record.mark("agentId") {
            Some(agent) => self.of_subagent(&kind, agent),
            None => {
                let mark = record.mark("id").unwrap_or_else(|| Mark::new(at.to_string()));
                self.of_turn(&kind, &data, mark, at)
            }
        };
        // These also trail a turn, so one alone does not show that a turn is open.
        let is_open_to =
            |event: &Event, turn: &Turn| *event != Event::Stirred || turn.phase != Phase::Unknown;
        for event in events {
            if is_open_to(&event, &self.turn) {
                self.turn.apply(event, at);
            }
        }
        Ok(())
    }

    fn has_head(&self) -> bool {
        self.has_prompt
    }

    fn skip_ahead(&mut self) {
        *self = Log { details: self.details.clone(), ..Log::new(self.id.clone()) };
    }

    fn footing(&self) -> Footing {
        match self.turn.phase {
            Phase::Unknown => Footing::None,
            _ if self.has_prompt => Footing::Firm,
            _ => Footing::Loose,
        }
    }
}

impl Conversation for Log {
    fn turn(&self) -> &Turn {
        &self.turn
    }

    fn evidence(&self) -> Evidence {
        Evidence {
            id: self.id.clone(),
            role: if self.ran_alone { Role::Automation } else { Role::Conversation },
            session_variable: Some(SESSION_VARIABLE),
            details: self.details.clone(),
            ..Evidence::default()
        }
    }
}

fn reason_to_fail(error: &Object) -> Reason {
    match &*error.word("errorType") {
        "rate_limit" | "quota" => Reason::RateLimit,
        "authentication" | "authorization" => Reason::SignIn,
        _ => reason_for(error.get("statusCode"), &error.word("message")),
    }
}

/// A prompt that is taken back is cut from the log, which then ends in the answer before it, and in this.
fn is_rewind(checkpoint: &Object) -> bool {
    checkpoint.objects("promptCacheBreakState").iter().any(|state| {
        let causes: Vec<String> = state.get("pendingRewriteSources").unwrap_or_default();
        !state.has("lastActiveModel") && causes.iter().any(|cause| cause == "rewind")
    })
}
