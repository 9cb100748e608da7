//! Version 2's messages. A turn ends with one of type `idle`, unless the user refused something.

use jiff::Timestamp;
use rusqlite::params;

use super::message::{Progress, Tool, answer_in, context_of, failure};
use super::store::{Head, millis, with_json};
use crate::excerpt::Excerpt;
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::sqlite::{Database, TryAgain};
use crate::turn::Phase;

/// The plus keeps SQLite on the index that has the order.
const NTH_NEWEST: &str = "SELECT id, type, time_created, time_updated, data FROM session_message \
    WHERE session_id = ? AND +type IN ('user', 'assistant', 'idle', 'compaction', 'synthetic') \
    ORDER BY seq DESC LIMIT 1 OFFSET ?";
const PARTS: &str = "SELECT time_updated, data FROM session_part WHERE message_id = ? ORDER BY ordinal";
const JOBS: &str = "SELECT child_session_id IS NOT NULL FROM job WHERE session_id = ? AND status = 'running'";
const LAST_PROMPT: &str =
    "SELECT data FROM session_message WHERE session_id = ? AND type = 'user' ORDER BY seq DESC LIMIT 1";

struct Message {
    created: Timestamp,
    /// When it last took the turn further.
    progressed: Timestamp,
    kind: Kind,
}

enum Kind {
    Reply(Reply),
    /// The phase that the turn ended in, and its error.
    End(Phase, Option<Excerpt>),
    ManualCompaction,
    Other,
}

#[derive(Default)]
struct Reply {
    tools: Vec<Tool>,
    answer: Option<Excerpt>,
    context: Option<u64>,
    is_aborted: bool,
}

pub(super) fn read(database: &mut Database, head: &Head) -> Result<Progress, TryAgain> {
    let Some(newest) = nth_newest(database, head, 0)? else { return Ok(Progress::default()) };
    let (phase, said, reply) = match newest.kind {
        Kind::Reply(reply) => (if reply.is_aborted { Phase::Idle } else { Phase::Open }, None, reply),
        Kind::ManualCompaction | Kind::Other => (Phase::Open, None, Reply::default()),
        Kind::End(Phase::Completed(mark), _) => match nth_newest(database, head, 1)?.map(|it| it.kind) {
            Some(Kind::Reply(reply)) => (after_answer(database, head, mark)?, reply.answer.clone(), reply),
            Some(Kind::ManualCompaction) => (Phase::Idle, None, Reply::default()),
            _ => (after_answer(database, head, mark)?, None, Reply::default()),
        },
        Kind::End(phase, error) => (phase, error, Reply::default()),
    };
    let mut progress =
        Progress { context: reply.context, ..Progress::new(phase, newest.progressed, reply.tools) };
    (progress.turn.began, progress.turn.said) = (head.busy_since, said);
    Ok(progress)
}

/// A terminal sends a list of agents with each prompt, and `opencode run` does not.
pub(super) fn was_typed(database: &mut Database, head: &Head) -> Result<bool, TryAgain> {
    let typed =
        database.rows(LAST_PROMPT, [head.id.as_str()], |row| with_json(row, 0, |data| data.has("agents")));
    Ok(typed?.contains(&true))
}

/// The end of a job in the background starts another turn.
fn after_answer(database: &mut Database, head: &Head, mark: Mark) -> Result<Phase, TryAgain> {
    let are_subagents: Vec<bool> = database.rows(JOBS, [head.id.as_str()], |row| row.get(0))?;
    Ok(match are_subagents.into_iter().max() {
        Some(true) => Phase::Delegated,
        Some(false) => Phase::Lingering(mark),
        None => Phase::Completed(mark),
    })
}

fn nth_newest(database: &mut Database, head: &Head, nth: u32) -> Result<Option<Message>, TryAgain> {
    let mut found = database.rows(NTH_NEWEST, params![head.id.as_str(), nth], |row| {
        let (id, kind): (String, String) = (row.get(0)?, row.get(1)?);
        let (created, updated) = (millis(row, 2)?, millis(row, 3)?);
        with_json(row, 4, |data| {
            let progressed = if data.has("retry") || kind == "idle" { created } else { updated };
            let kind = Kind::of(&kind, Mark::new(&id), data);
            (id, Message { created, progressed, kind })
        })
    })?;
    // A fork copies messages with their old times, and those are no news.
    let Some((id, mut message)) = found.pop().filter(|(_, message)| message.created >= head.created) else {
        return Ok(None);
    };
    if let (Kind::Reply(reply), true) = (&mut message.kind, head.may_have_parts) {
        let mut apart = Reply { context: reply.context, is_aborted: reply.is_aborted, ..Reply::default() };
        let times = database
            .rows(PARTS, [id], |row| with_json(row, 1, |part| apart.add(part)).and(millis(row, 0)))?;
        if let Some(updated) = times.into_iter().max() {
            (*reply, message.progressed) = (apart, updated.max(message.progressed));
        }
    }
    Ok(Some(message))
}

impl Kind {
    fn of(kind: &str, mark: Mark, data: &Object) -> Kind {
        let error = data.object("error");
        match (kind, &*data.word("outcome")) {
            ("assistant", _) => {
                let is_aborted = error.word("type") == "aborted";
                let mut reply = Reply { context: context_of(data), is_aborted, ..Reply::default() };
                data.objects("content").iter().for_each(|part| reply.add(part));
                Kind::Reply(reply)
            }
            ("idle", "succeeded") => Kind::End(Phase::Completed(mark), None),
            ("idle", "failed") => {
                let (phase, said) =
                    failure(mark, &error.word("type"), error.get("status"), &error.word("message"));
                Kind::End(phase, said)
            }
            ("idle", _) => Kind::End(Phase::Idle, None),
            ("compaction", _) if data.word("reason") == "manual" => Kind::ManualCompaction,
            _ => Kind::Other,
        }
    }
}

impl Reply {
    fn add(&mut self, part: &Object) {
        if part.word("type") == "tool" {
            let times = ["ran", "completed"].map(|key| part.object("time").millis(key));
            let (mark, name) = (Mark::new(part.word("id")), part.word("name").into_owned());
            self.tools.extend(Tool::new(mark, name, &part.object("state"), times));
        }
        self.answer = answer_in(part).or(self.answer.take());
    }
}
