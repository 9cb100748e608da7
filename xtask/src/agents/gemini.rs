//! What Gemini CLI writes, and the processes that it runs.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::{Action, Agent, Effect, Stage, new_id, rewrite};

/// A chat's file is named after the start of its id, so that must be random.
pub(super) fn name(id: String, project: &str) -> (String, PathBuf) {
    let stub = format!("{:08x}", fastrand::u32(..));
    (
        format!("{stub}{}", &id[stub.len()..]),
        format!(".gemini/tmp/{project}/chats/session-2027-{stub}.jsonl").into(),
    )
}

pub(super) fn play(agent: &mut Agent, stage: &mut dyn Stage, action: Action, text: &str) -> Result<()> {
    let (now, (pid, _)) = (agent.now(stage), agent.process.context("the session is not open")?);
    let project = agent.transcript.ancestors().nth(2).context("the chat has no project")?.to_owned();
    let message =
        |kind, content: Value| json!({"id": new_id(now), "timestamp": now, "type": kind, "content": content});
    let calling = |call: &str, tool, arguments: Value, status| {
        let call = json!({"id": call, "name": tool, "args": arguments, "status": status, "timestamp": now});
        json!({"id": call["id"], "timestamp": now, "type": "gemini", "content": "", "toolCalls": [call]})
    };
    let is_command = agent.call.as_ref().is_some_and(|(_, is_command)| *is_command);
    let record = match action {
        Action::Opens if agent.has_written => json!({"$set": {"sessionId": agent.id}}),
        Action::Opens => {
            stage.apply(Effect::Write(project.join(".project_root"), agent.cwd.clone()))?;
            json!({"sessionId": agent.id, "startTime": now, "kind": "main"})
        }
        Action::Prompts => {
            let input = json!({"sessionId": agent.id, "message": text, "timestamp": now});
            rewrite(stage, &project.join("logs.json"), |inputs: &mut Vec<Value>| inputs.push(input))?;
            message("user", json!([{"text": text}]))
        }
        Action::Calls | Action::AsksPermission => {
            calling(&agent.new_call(now, true), "run_shell_command", json!({"command": text}), "scheduled")
        }
        Action::AsksQuestion => calling(
            &agent.new_call(now, false),
            "ask_user",
            json!({"questions": [{"question": text}]}),
            "scheduled",
        ),
        Action::IsAnswered if is_command => return stage.apply(Effect::Run(pid, agent.id.clone())),
        Action::IsAnswered | Action::Returns => {
            let Some((call, _)) = agent.call.take() else { return Ok(()) };
            stage.apply(Effect::Halt(pid))?;
            calling(&call, "", json!({}), "success")
        }
        Action::Completes => message("gemini", text.into()),
        Action::Fails => message("error", format!("[API Error: {text}]").into()),
        Action::IsInterrupted => message("info", "Request cancelled.".into()),
        Action::KeepsBooks => json!({"$set": {"summary": text}}),
        Action::Thinks | Action::Exits => return Ok(()),
        _ => bail!("Gemini does not do that"),
    };
    agent.append(stage, [record, json!({"$set": {"lastUpdated": now}})])?;
    if action == Action::Calls { stage.apply(Effect::Run(pid, agent.id.clone())) } else { Ok(()) }
}
