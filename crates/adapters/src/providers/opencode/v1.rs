//! Version 1's messages. One of the model's is one call to it, and is updated in place as that goes on.

use jiff::Timestamp;
use rusqlite::params;

use super::message::{Progress, Tool, answer_in, context_of, failure};
use super::store::{Head, millis, with_json};
use crate::excerpt::Excerpt;
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::sqlite::{Database, TryAgain};
use crate::turn::Phase;

const NTH_NEWEST: &str = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 1 OFFSET ?";
const PARTS: &str = "SELECT time_updated, data FROM part WHERE message_id = ? ORDER BY id";
const CREATED: &str = "SELECT time_created FROM message WHERE id = ?";
/// More prompts than a user queues.
const MOST_QUEUED: u32 = 8;
/// These errors of a tool end the turn. With feedback from the user the text differs, and it goes on.
const REFUSALS: [&str; 2] =
    ["The user rejected permission to use this specific tool call.", "The user dismissed this question"];

struct Message {
    id: Mark,
    created: Timestamp,
    /// None for one of the user's.
    reply: Option<Reply>,
}

struct Reply {
    prompt: String,
    completed: Option<Timestamp>,
    finish: Option<String>,
    /// The phase that its error leads to, and the error's text.
    error: Option<(Phase, Option<Excerpt>)>,
    is_summary: bool,
    context: Option<u64>,
}

#[derive(Default)]
struct Parts {
    updated: Option<Timestamp>,
    tools: Vec<Tool>,
    answer: Option<Excerpt>,
    has_refusal: bool,
    compacts_by_itself: bool,
}

pub(super) fn read(database: &mut Database, head: &Head) -> Result<Progress, TryAgain> {
    // A prompt is stored when it is typed, so it can be newer than the call that still runs.
    let mut queued = None;
    for nth in 0..MOST_QUEUED {
        let Some(message) = nth_newest(database, head, nth)? else { break };
        let Some(reply) = &message.reply else {
            queued = queued.or(Some(message.created));
            continue;
        };
        let mut parts = parts_of(database, message.id.as_str())?;
        if reply.is_summary {
            parts.compacts_by_itself = parts_of(database, &reply.prompt)?.compacts_by_itself;
        }
        let began = database.rows(CREATED, [&reply.prompt], |row| millis(row, 0))?.pop();
        let mut progress = message.progress(reply, parts);
        progress.turn.began = began;
        let was_cut_short =
            matches!(progress.turn.phase, Phase::Idle | Phase::Failed(..)) && !reply.is_summary;
        return Ok(match queued {
            Some(_) if reply.completed.is_none() && progress.turn.heard >= queued => progress,
            // An interruption or an error drops the prompts that were waiting behind it.
            Some(_) if was_cut_short && reply.completed >= queued => progress,
            // A killed process leaves its call open for ever, so only its tools are kept.
            Some(at) => prompted(at, if reply.completed.is_none() { progress.tools } else { Vec::new() }),
            None => progress,
        });
    }
    Ok(queued.map(|at| prompted(at, Vec::new())).unwrap_or_default())
}

fn prompted(at: Timestamp, tools: Vec<Tool>) -> Progress {
    let mut progress = Progress::new(Phase::Open, at, tools);
    progress.turn.began = Some(at);
    progress
}

impl Message {
    fn progress(&self, reply: &Reply, parts: Parts) -> Progress {
        let (phase, said) = match (&reply.error, reply.finish.as_deref()) {
            (Some(error), _) => error.clone(),
            _ if reply.completed.is_none() => (Phase::Open, None),
            _ if reply.is_summary && parts.compacts_by_itself => (Phase::Open, None),
            _ if reply.is_summary || parts.has_refusal => (Phase::Idle, None),
            // The user's own `!` command.
            (_, None) if !parts.tools.is_empty() => (Phase::Idle, None),
            // With no finish, the context has overflowed and is about to be compacted.
            (_, None | Some("tool-calls" | "unknown")) => (Phase::Open, None),
            _ if !parts.tools.is_empty() => (Phase::Open, None),
            _ => (Phase::Completed(self.id.clone()), parts.answer),
        };
        let heard = reply.completed.or(parts.updated).unwrap_or(self.created);
        let mut progress = Progress { context: reply.context, ..Progress::new(phase, heard, parts.tools) };
        progress.turn.said = said;
        progress
    }
}

fn nth_newest(database: &mut Database, head: &Head, nth: u32) -> Result<Option<Message>, TryAgain> {
    let mut found = database.rows(NTH_NEWEST, params![head.id.as_str(), nth], |row| {
        let id = Mark::new(row.get::<_, String>(0)?);
        let reply = with_json(row, 2, |data| (data.word("role") == "assistant").then(|| reply(&id, data)))?;
        Ok(Message { id, created: millis(row, 1)?, reply })
    })?;
    // A fork copies messages with their old times, and those are no news.
    Ok(found.pop().filter(|message| message.created >= head.created))
}

fn reply(id: &Mark, data: &Object) -> Reply {
    let error = data.object("error");
    let (name, details) = (error.word("name"), error.object("data"));
    let outcome = match &*name {
        "MessageAbortedError" => (Phase::Idle, None),
        _ => failure(id.clone(), &name, details.get("statusCode"), &details.word("message")),
    };
    Reply {
        prompt: data.word("parentID").into_owned(),
        completed: data.object("time").millis("completed"),
        finish: data.string("finish"),
        error: data.has("error").then_some(outcome),
        is_summary: data.is_true("summary"),
        context: context_of(data),
    }
}

fn parts_of(database: &mut Database, message: &str) -> Result<Parts, TryAgain> {
    let mut parts = Parts::default();
    database.rows(PARTS, [message], |row| {
        parts.updated = parts.updated.max(Some(millis(row, 0)?));
        with_json(row, 1, |part| parts.add(part))
    })?;
    Ok(parts)
}

impl Parts {
    fn add(&mut self, part: &Object) {
        match &*part.word("type") {
            "tool" => {
                let state = part.object("state");
                let times = ["start", "end"].map(|key| state.object("time").millis(key));
                let (mark, name) = (Mark::new(part.word("callID")), part.word("tool").into_owned());
                self.has_refusal |= REFUSALS.contains(&&*state.word("error"));
                self.tools.extend(Tool::new(mark, name, &state, times));
            }
            "compaction" => self.compacts_by_itself = part.is_true("auto"),
            _ => self.answer = answer_in(part).or(self.answer.take()),
        }
    }
}
