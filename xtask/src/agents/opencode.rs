//! What OpenCode 1 writes to its database and its log.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::database::{Statement, commit};
use super::{Action, Agent, Effect, Stage, new_id};

const DATABASE: &str = ".local/share/opencode/opencode.db";
const LOG: &str = ".local/share/opencode/log/opencode.log";
/// The columns and indexes that are read.
const SCHEMA: [&str; 6] = [
    "CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated, \
     time_archived, permission)",
    "CREATE TABLE event_sequence (aggregate_id PRIMARY KEY, seq)",
    "CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data)",
    "CREATE TABLE part (id PRIMARY KEY, message_id, time_updated, data)",
    "CREATE INDEX message_session ON message (session_id, time_created, id)",
    "CREATE INDEX part_message ON part (message_id, id)",
];
const USE: &str = "INSERT INTO session (id, directory, title, time_created, time_updated) VALUES (?1, ?2, ?3, ?4, ?4) \
    ON CONFLICT DO UPDATE SET time_updated = ?4";
const CHANGE: &str = "INSERT INTO event_sequence VALUES (?, 0) ON CONFLICT DO UPDATE SET seq = seq + 1";
const MESSAGE: &str = "INSERT INTO message VALUES (?, ?, ?, ?4) ON CONFLICT DO UPDATE SET data = ?4";
const PART: &str = "REPLACE INTO part VALUES (?, ?, ?, ?)";

pub(super) fn name(id: String) -> (String, PathBuf) {
    (format!("ses_{id}"), DATABASE.into())
}

pub(super) fn play(agent: &mut Agent, stage: &mut dyn Stage, action: Action, text: &str) -> Result<()> {
    let mut statements = statements(agent, stage, action, text)?;
    if !statements.is_empty() {
        statements.push((CHANGE.into(), vec![json!(agent.id)]));
        let is_new = !stage.home().join(DATABASE).exists();
        let schema = SCHEMA.into_iter().filter(|_| is_new).map(|table| (table.to_owned(), Vec::new()));
        commit(stage, Path::new(DATABASE), &schema.chain(statements).collect::<Vec<_>>())?;
    }
    let (now, (pid, _)) = (agent.now(stage), agent.process.context("the session is not open")?);
    let news = match action {
        Action::Opens => format!("\"creating instance\" directory={}", json!(agent.cwd)),
        Action::Prompts => format!("loop session.id={}", agent.id),
        Action::AsksPermission => format!("asking id=per_{} permission=bash", new_id(now)),
        _ => return Ok(()),
    };
    stage.apply(Effect::Append(LOG.into(), format!("timestamp={now} run={pid} message={news}\n")))
}

/// The model's messages are updated in place. `agent.turn` is the id of the one that is open.
fn statements(agent: &mut Agent, stage: &dyn Stage, action: Action, text: &str) -> Result<Vec<Statement>> {
    let (now, session) = (agent.now(stage), agent.id.clone());
    let at = now.as_millisecond();
    let row = |sql: &str, id: &str, owner: &str, data: Value| {
        (sql.to_owned(), vec![json!(id), json!(owner), json!(at), json!(data.to_string())])
    };
    let ended = |field: &str, value: Value| {
        row(
            MESSAGE,
            &agent.turn,
            &session,
            json!({"role": "assistant", "time": {"completed": at}, field: value}),
        )
    };
    let tool = |agent: &Agent, status: &str, has_started: bool| {
        let (call, is_command) = agent.call.clone()?;
        let input = json!({"command": text, "questions": [{"question": text}]});
        let state = json!({"status": status, "input": input, "time": {"start": at}, "metadata": has_started.then_some("")});
        let name = if is_command { "bash" } else { "question" };
        Some(row(
            PART,
            &call,
            &agent.turn,
            json!({"type": "tool", "tool": name, "callID": call, "state": state}),
        ))
    };
    Ok(match action {
        Action::Opens | Action::Thinks | Action::KeepsBooks | Action::Exits => Vec::new(),
        Action::Prompts => {
            let prompt = new_id(now);
            agent.turn = format!("{prompt}-reply");
            vec![
                (USE.into(), vec![json!(session), json!(agent.cwd), json!(text), json!(at)]),
                row(MESSAGE, &prompt, &session, json!({"role": "user"})),
                row(MESSAGE, &agent.turn, &session, json!({"role": "assistant", "parentID": prompt})),
            ]
        }
        Action::Calls | Action::AsksPermission | Action::AsksQuestion => {
            agent.new_call(now, action != Action::AsksQuestion);
            Vec::from_iter(tool(agent, "running", action == Action::Calls))
        }
        Action::IsAnswered if matches!(agent.call, Some((_, true))) => {
            Vec::from_iter(tool(agent, "running", true))
        }
        Action::IsAnswered | Action::Returns => {
            let Some(done) = tool(agent, "completed", true) else { return Ok(Vec::new()) };
            let closed = ended("finish", "tool-calls".into());
            (agent.call, agent.turn) = (None, new_id(now));
            vec![done, closed, row(MESSAGE, &agent.turn, &session, json!({"role": "assistant"}))]
        }
        Action::Completes => {
            let answer = row(PART, &new_id(now), &agent.turn, json!({"type": "text", "text": text}));
            vec![answer, ended("finish", "stop".into())]
        }
        Action::Fails => vec![ended("error", json!({"name": "APIError", "data": {"message": text}}))],
        Action::IsInterrupted => vec![ended("error", json!({"name": "MessageAbortedError"}))],
        _ => bail!("OpenCode does not do that"),
    })
}
