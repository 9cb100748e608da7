//! What Pi writes.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use super::{Action, Agent, Stage, merge, new_id};

pub(super) fn name(id: String, project: &str) -> (String, PathBuf) {
    let path = format!(".pi/agent/sessions/--{project}--/2027_{id}.jsonl");
    (id, path.into())
}

pub(super) fn play(agent: &mut Agent, stage: &mut dyn Stage, action: Action, text: &str) -> Result<()> {
    let now = agent.now(stage);
    let entry = |fields| merge(json!({"id": new_id(now), "timestamp": now}), fields);
    let response = |block, stop| json!({"role": "assistant", "content": [block], "stopReason": stop});
    let call = |agent: &mut Agent, name, arguments| {
        let id = agent.new_call(now, false);
        response(json!({"type": "toolCall", "id": id, "name": name, "arguments": arguments}), "toolUse")
    };
    let message = match action {
        Action::Returns if agent.call.is_none() => return Ok(()),
        Action::Opens | Action::Thinks | Action::Exits => return Ok(()),
        Action::KeepsBooks if !agent.has_written => return Ok(()),
        Action::KeepsBooks => return agent.append(stage, [entry(json!({"type": "usage"}))]),
        Action::Prompts => json!({"role": "user", "content": text}),
        Action::Calls => call(agent, "bash", json!({"command": text})),
        Action::AsksQuestion => call(agent, "question", json!({"question": text})),
        Action::Returns | Action::IsAnswered => {
            json!({"role": "toolResult", "toolCallId": agent.call.take().map(|(id, _)| id)})
        }
        Action::Completes => response(json!({"type": "text", "text": text}), "stop"),
        Action::Fails => json!({"role": "assistant", "stopReason": "error", "errorMessage": text}),
        Action::IsInterrupted => json!({"role": "assistant", "stopReason": "aborted"}),
        _ => bail!("Pi does not do that"),
    };
    let opened = agent.process.map(|(_, started)| started);
    let head = [
        json!({"type": "session", "id": agent.id, "timestamp": opened, "cwd": agent.cwd}),
        entry(json!({"type": "message", "message": {"role": "system"}})),
    ];
    let head = head.into_iter().filter(|_| !agent.has_written).collect::<Vec<_>>();
    agent.append(stage, head.into_iter().chain([entry(json!({"type": "message", "message": message}))]))
}
