//! What Claude Code writes.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Action, Agent, Effect, Stage, Traits, merge, new_id};

pub(super) fn name(id: String, cwd: &str, traits: &Traits) -> (String, PathBuf) {
    let project = format!(".claude/projects/{}", cwd.replace('/', "-"));
    match &traits.parent {
        Some(parent) => {
            (format!("agent-{id}"), format!("{project}/{parent}/subagents/agent-{id}.jsonl").into())
        }
        None => (id.clone(), format!("{project}/{id}.jsonl").into()),
    }
}

pub(super) fn play(agent: &mut Agent, stage: &mut dyn Stage, action: Action, text: &str) -> Result<()> {
    let now = agent.now(stage);
    let confirms = !agent.traits.is_legacy && agent.traits.origin.is_none() && agent.traits.parent.is_none();
    let answer =
        assistant("end_turn", json!({"type": "text", "text": if text.is_empty() { "Done." } else { text }}));
    let duration = json!({"type": "system", "subtype": "turn_duration"});
    let mut call = |name, input| {
        assistant(
            "tool_use",
            json!({"type": "tool_use", "id": agent.new_call(now, false), "name": name, "input": input}),
        )
    };
    let (status, records) = match action {
        Action::Opens => (Some("idle"), vec![]),
        Action::Prompts => {
            let is_script = agent.traits.origin.as_deref() == Some("sdk-cli");
            let origin =
                if is_script { json!({"promptSource": "sdk"}) } else { json!({"origin": {"kind": "human"}}) };
            (Some("busy"), vec![merge(user(text), origin)])
        }
        Action::Retries => (None, vec![json!({"type": "api-request"})]),
        Action::Thinks => (None, vec![assistant("tool_use", json!({"type": "thinking", "thinking": text}))]),
        Action::Calls => (None, vec![call("Bash", json!({"command": text}))]),
        Action::Answers => (None, vec![answer]),
        Action::Completes if confirms => (Some("idle"), vec![answer, duration]),
        Action::Completes => (Some("idle"), vec![answer]),
        Action::Delegates => (None, vec![answer, merge(duration, json!({"pendingBackgroundAgentCount": 1}))]),
        Action::Fails => {
            let error =
                json!({"isApiErrorMessage": true, "apiErrorStatus": text.parse::<u16>().unwrap_or(400)});
            (
                Some("idle"),
                vec![merge(assistant("stop_sequence", json!({"type": "text", "text": "API Error"})), error)],
            )
        }
        // The call that is asked about is usually not on disk.
        Action::AsksPermission => (Some("waiting/permission prompt"), vec![]),
        Action::AsksQuestion => (Some("waiting/input needed"), vec![call("AskUserQuestion", json!({}))]),
        Action::IsAnswered => (Some("busy"), result(agent, text)),
        Action::Returns => (None, result(agent, text)),
        Action::IsInterrupted => {
            (Some("idle"), vec![user(json!([{"type": "text", "text": "[Request interrupted by user]"}]))])
        }
        Action::RunsLocalCommand => {
            (None, vec![user("<command-name>/model</command-name>"), user("<local-command-stdout>")])
        }
        Action::KeepsBooks => {
            (None, vec![json!({"type": "system", "subtype": "away_summary"}), json!({"type": "last-prompt"})])
        }
        Action::IsRenamed => (None, vec![json!({"type": "custom-title", "customTitle": text})]),
        Action::IsCopied => return agent.copy_to(stage, ".claude/projects/-home-dev-worktree"),
        Action::IsArchived | Action::IsStampedByApp => {
            let record = json!({
                "sessionId": format!("local_{}", agent.id), "cliSessionId": agent.id, "title": text,
                "isArchived": action == Action::IsArchived, "lastActivityAt": now.as_millisecond(),
            });
            let path = format!(".config/Claude/claude-code-sessions/account/org/local_{}.json", agent.id);
            return stage.apply(Effect::Write(path.into(), record.to_string()));
        }
        Action::Exits => return entry_path(agent).map_or(Ok(()), |path| stage.apply(Effect::Remove(path))),
        _ => (None, vec![]),
    };
    let surroundings = json!({
        "sessionId": agent.traits.parent.as_ref().unwrap_or(&agent.id), "isSidechain": agent.traits.parent.is_some(),
        "cwd": agent.cwd, "gitBranch": "main", "entrypoint": agent.traits.origin.as_deref().unwrap_or("cli"),
        "version": if agent.traits.is_legacy { "2.1.90" } else { "2.1.358" },
    });
    if let Some(((status, path), (pid, started))) = status.zip(entry_path(agent)).zip(agent.process) {
        let (status, waiting_for) = status.split_once('/').unwrap_or((status, ""));
        let status =
            json!({"status": status, "waitingFor": waiting_for, "statusUpdatedAt": now.as_millisecond()});
        let entry = merge(surroundings.clone(), json!({"pid": pid, "startedAt": started.as_millisecond()}));
        let entry = if agent.traits.is_legacy { entry } else { merge(entry, status) };
        stage.apply(Effect::Write(path, entry.to_string()))?;
    }
    let complete =
        |record| merge(merge(record, surroundings.clone()), json!({"uuid": new_id(now), "timestamp": now}));
    agent.append(stage, records.into_iter().map(complete))
}

fn entry_path(agent: &Agent) -> Option<PathBuf> {
    let (pid, _) = agent.process.filter(|_| !agent.traits.is_bare && agent.traits.parent.is_none())?;
    Some(format!(".claude/sessions/{pid}.json").into())
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

fn assistant(stop_reason: &str, block: Value) -> Value {
    let usage = json!({"input_tokens": 12, "cache_read_input_tokens": 42_000});
    json!({"type": "assistant", "message": {"content": [block], "stop_reason": stop_reason, "usage": usage}})
}

fn result(agent: &mut Agent, output: &str) -> Vec<Value> {
    Vec::from_iter(
        agent
            .call
            .take()
            .map(|(id, _)| user(json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))),
    )
}
