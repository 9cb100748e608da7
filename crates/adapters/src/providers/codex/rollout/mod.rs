//! Translates the records of a rollout, which is Codex's transcript of one thread, into events.
//!
//! An old file keeps its old shapes when a new Codex resumes it, so each record is taken as it comes.

mod calls;
mod identity;
mod limits;
mod outcome;
mod policy;
mod script;
mod thread;
mod tokens;
mod tools;
mod words;

use jiff::Timestamp;

use self::calls::Calls;
pub(super) use self::calls::{Due, StepId};
pub(super) use self::identity::{born, thread_of_file};
use self::limits::Usage;
use self::outcome::{Outcome, PromptShape};
pub(super) use self::policy::{Asks, Policy};
pub(super) use self::script::Action;
pub(super) use self::thread::Thread;
use crate::details::Details;
use crate::evidence::{Evidence, Role};
use crate::ids::SessionId;
use crate::jsonl::{Bulk, Footing, Format, Object, Unknown};
use crate::source::is_at_least;
use crate::transcript::Conversation;
use crate::turn::{Event, Phase, Turn};

/// Holds the thread's id in the environment of each of its commands.
pub(super) const THREAD_VARIABLE: &str = "CODEX_THREAD_ID";
/// The first version that is known to record the end of a patch.
const FIRST_WITH_PATCH_RECORDS: [u32; 3] = [0, 120, 0];

#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "inter_agent_communication_metadata", "retained_context",
    "additional_tools", "ghost_snapshot", "message",
    "raw_response_completed", "thread_goal_updated", "thread_name_updated",
];
/// Signs of life that say nothing more.
#[rustfmt::skip]
const ACTIVITY: &[&str] = &[
    "agent_message", "agent_reasoning", "agent_reasoning_raw_content", "compaction", "context_compacted",
    "image_generation_call", "local_shell_call", "reasoning", "tool_search_call",
    "tool_search_output", "web_search_call", "web_search_end",
];

#[derive(Debug, Clone, Default)]
pub(super) struct Rollout {
    pub(super) id: SessionId,
    pub(super) role: Role,
    turn: Turn,
    pub(super) details: Details,
    usage: Usage,
    pub(super) policy: Policy,
    pub(super) calls: Calls,
    /// Its owner was last known by its lock, as even an old file's is once a new Codex resumes it.
    pub(super) was_locked: bool,
    has_meta: bool,
    /// The thread that this one was forked from, and when.
    pub(super) origin: Option<(SessionId, Timestamp)>,
    outcome: Outcome,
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
        self.calls.has_patch_records =
            is_at_least(self.details.version.as_deref(), FIRST_WITH_PATCH_RECORDS) == Some(true);
        Event::Dropped
    }

    fn event(&mut self, event: &Object, at: Timestamp) -> Result<Vec<Event>, Unknown> {
        let kind = event.word("type");
        let item = event.object("item");
        let is_item = kind == "item_completed";
        let (name, body) = if is_item { (item.word("type"), &*item) } else { (kind, event) };
        self.calls.has_step_records |= is_item;
        Ok(match &*name {
            "task_started" | "task_complete" | "turn_aborted" if self.is_history(event) => {
                vec![Event::Dropped]
            }
            "task_started" | "turn_started" | "entered_review_mode" | "EnteredReviewMode" => {
                self.role = identity::role_in_turn(&self.role, event);
                self.outcome = Outcome::from_start();
                self.calls.clear();
                vec![Event::Prompted]
            }
            "task_complete" | "turn_complete" => self.outcome.close(event, &self.turn, &self.usage, at),
            "turn_aborted" | "thread_rolled_back" => vec![Event::Dropped],
            "user_message" => self.prompt(PromptShape::Legacy, &event.word("message")),
            "UserMessage" => {
                let text = item.objects("content").iter().find_map(|part| part.text("text"));
                self.prompt(PromptShape::Item, &text.unwrap_or_default())
            }
            "Plan" | "ExitedReviewMode" | "exited_review_mode" => {
                self.outcome.note_result(body);
                vec![Event::Stirred]
            }
            "error" => {
                self.outcome.note_error(event);
                Vec::new()
            }
            "token_count" => {
                let before = self.usage.context;
                self.usage.note(event);
                // Old versions tell the end of a reply only by counting its tokens.
                if self.usage.context != before {
                    self.calls.end_reply();
                }
                Vec::new()
            }
            "thread_settings_applied" => {
                self.read_settings(&event.object("thread_settings"));
                Vec::new()
            }
            _ if tools::finish_step(&mut self.calls, &name, event, body, at) => self.stirred_if_open(),
            _ if is_item || name.starts_with("collab_") => self.stirred_if_open(),
            kind => other("event_msg", kind)?,
        })
    }

    fn response(&mut self, item: &Object, at: Timestamp) -> Result<Vec<Event>, Unknown> {
        Ok(match &*item.word("type") {
            "function_call" | "custom_tool_call" => tools::called(&mut self.calls, self.policy, item, at),
            "function_call_output" | "custom_tool_call_output" => {
                vec![tools::returned(&mut self.calls, item)]
            }
            kind => other("response_item", kind)?,
        })
    }

    /// Imported and replayed turns have fresh stamps. A fork's replayed ones have ids older than its own.
    fn is_history(&self, event: &Object) -> bool {
        let ages = born(&event.word("turn_id")).zip(born(self.id.as_str()));
        identity::is_imported(event)
            || self.origin.is_some() && ages.is_some_and(|(turn, thread)| turn < thread)
    }

    fn prompt(&mut self, shape: PromptShape, text: &str) -> Vec<Event> {
        self.outcome.prompt = Some(shape);
        self.details.title = self.details.title.take().or_else(|| words::title(text));
        vec![Event::Replied(None)]
    }

    /// A thread can move to another folder between turns.
    fn read_settings(&mut self, settings: &Object) {
        self.policy.read_settings(settings);
        if let Some(cwd) = settings.string("cwd").filter(|cwd| Some(cwd) != self.details.cwd.as_ref()) {
            (self.details.cwd, self.details.branch) = (Some(cwd), None);
        }
    }

    /// These also trail a turn, so one alone does not show that a turn is open.
    fn stirred_if_open(&self) -> Vec<Event> {
        Vec::from_iter((self.turn.phase == Phase::Open).then_some(Event::Stirred))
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
            "event_msg" => events = self.event(&payload, at)?,
            "response_item" => events = self.response(&payload, at)?,
            "turn_context" => self.read_settings(&payload),
            "world_state" => self.policy.read_world_state(&payload.object("state")),
            "token_usage_record" => self.calls.end_reply(),
            "compacted" => events = self.stirred_if_open(),
            kind if BOOKKEEPING.contains(&kind) => {}
            kind => return Err(Unknown(kind.to_owned())),
        }
        events.into_iter().for_each(|event| self.turn.apply(event, at));
        if self.turn.phase != Phase::Open {
            self.calls.clear();
        }
        Ok(())
    }

    fn has_head(&self) -> bool {
        self.has_meta && (self.details.title.is_some() || self.role != Role::Conversation)
    }

    fn skip_ahead(&mut self) {
        (self.turn, self.outcome) = Default::default();
        self.calls.clear();
    }

    fn footing(&self) -> Footing {
        match self.turn.phase {
            Phase::Unknown => Footing::None,
            _ if self.outcome.has_start => Footing::Firm,
            _ => Footing::Loose,
        }
    }
}

impl Conversation for Rollout {
    fn turn(&self) -> &Turn {
        &self.turn
    }

    fn evidence(&self) -> Evidence {
        let (context, rate_limits) = (self.usage.context, self.usage.windows().collect());
        Evidence {
            id: self.id.clone(),
            role: self.role.clone(),
            session_variable: Some(THREAD_VARIABLE),
            details: Details { context, rate_limits, ..self.details.clone() },
            ..Evidence::default()
        }
    }
}

fn other(family: &str, kind: &str) -> Result<Vec<Event>, Unknown> {
    match kind {
        _ if ACTIVITY.contains(&kind) => Ok(vec![Event::Stirred]),
        _ if BOOKKEEPING.contains(&kind) => Ok(Vec::new()),
        _ => Err(Unknown(format!("{family}/{kind}"))),
    }
}
