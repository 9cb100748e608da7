//! What Copilot CLI writes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::{Action, Agent, Effect, Stage, new_id, rewrite};

const OPEN_SESSIONS: &str = ".copilot/open-sessions-state.json";

pub(super) fn name(id: String) -> (String, PathBuf) {
    let path = format!(".copilot/session-state/{id}/events.jsonl");
    (id, path.into())
}

pub(super) fn play(agent: &mut Agent, stage: &mut dyn Stage, action: Action, text: &str) -> Result<()> {
    let (now, (pid, _)) = (agent.now(stage), agent.process.context("the session is not open")?);
    let lock = agent.transcript.with_file_name(format!("inuse.{pid}.lock"));
    match action {
        Action::Opens => stage.apply(Effect::Write(lock.clone(), pid.to_string()))?,
        Action::Exits => stage.apply(Effect::Remove(lock))?,
        _ => {}
    }
    let events = events(agent, stage, action, text)?.into_iter();
    let record = |(kind, data)| json!({"type": kind, "data": data, "id": new_id(now), "timestamp": now});
    agent.append(stage, events.map(record))?;
    let is_working = match action {
        Action::Prompts => Some(true),
        Action::Opens | Action::Completes | Action::Fails | Action::IsInterrupted => Some(false),
        Action::Exits => None,
        _ => return Ok(()),
    };
    rewrite(stage, Path::new(OPEN_SESSIONS), |sessions: &mut serde_json::Map<String, Value>| {
        sessions.remove(&agent.id);
        sessions.extend(is_working.map(|it| (agent.id.clone(), json!({"working": it, "refreshedAt": now}))));
    })
}

fn events(
    agent: &mut Agent,
    stage: &dyn Stage,
    action: Action,
    text: &str,
) -> Result<Vec<(&'static str, Value)>> {
    let now = agent.now(stage);
    let start = |agent: &mut Agent, tool, arguments| {
        let call = agent.new_call(now, tool == "bash");
        ("tool.execution_start", json!({"toolCallId": call, "toolName": tool, "arguments": arguments}))
    };
    let end = ("assistant.turn_end", json!({}));
    Ok(match action {
        Action::KeepsBooks | Action::Exits if !agent.has_written => Vec::new(),
        Action::Opens | Action::Thinks => Vec::new(),
        Action::Prompts => {
            let head = ("session.start", json!({"copilotVersion": "1.0.102", "context": {"cwd": agent.cwd}}));
            let prompt = ("user.message", json!({"content": text, "delivery": "idle"}));
            (!agent.has_written).then_some(head).into_iter().chain([prompt]).collect()
        }
        Action::Calls => vec![start(agent, "bash", json!({"command": text}))],
        Action::AsksQuestion => vec![start(agent, "ask_user", json!({"message": text}))],
        Action::AsksPermission => {
            let (start, request) = (
                start(agent, "bash", json!({"command": text})),
                json!({"kind": "shell", "fullCommandText": text}),
            );
            let id = format!("for-{}", start.1["toolCallId"].as_str().unwrap_or_default());
            vec![start, ("permission.requested", json!({"requestId": id, "permissionRequest": request}))]
        }
        Action::IsAnswered if let Some((call, true)) = &agent.call => {
            vec![("permission.completed", json!({"requestId": format!("for-{call}")}))]
        }
        Action::IsAnswered | Action::Returns => Vec::from_iter(
            agent.call.take().map(|(call, _)| ("tool.execution_complete", json!({"toolCallId": call}))),
        ),
        Action::Completes => vec![("assistant.message", json!({"content": text, "toolRequests": []})), end],
        Action::Fails => vec![end, ("session.error", json!({"errorType": "query", "message": text}))],
        Action::IsInterrupted => vec![end, ("abort", json!({"reason": "user_abort"}))],
        Action::KeepsBooks => vec![("session.usage_checkpoint", json!({}))],
        Action::Exits => vec![("session.shutdown", json!({}))],
        _ => bail!("Copilot does not do that"),
    })
}
