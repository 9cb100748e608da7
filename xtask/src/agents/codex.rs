//! What Codex writes, and the processes that it runs.

use std::path::PathBuf;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Action, Agent, Effect, Stage, merge, new_id};

const ARCHIVE: &str = ".codex/archived_sessions";

pub(super) fn name(id: String, now: Timestamp) -> (String, PathBuf) {
    let path = format!(".codex/sessions/{}-{id}.jsonl", now.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S"));
    (id, path.into())
}

pub(super) fn play(agent: &mut Agent, stage: &mut dyn Stage, action: Action, text: &str) -> Result<()> {
    let lock = PathBuf::from(format!(".codex/thread-writer-locks/{}.lock", agent.id));
    let has_lock = !agent.traits.is_bare && !agent.traits.is_legacy;
    let pid = agent.process.map(|(pid, _)| pid).filter(|_| !agent.traits.is_bare);
    let is_command = agent.call.as_ref().is_some_and(|(_, is_command)| *is_command);
    match action {
        Action::Opens if has_lock => {
            stage.apply(Effect::Write(lock.clone(), String::new()))?;
            return pid.map_or(Ok(()), |pid| stage.apply(Effect::Hold(pid, lock)));
        }
        Action::Exits => return stage.apply(Effect::Remove(lock)),
        Action::IsCopied => return agent.copy_to(stage, ARCHIVE),
        Action::IsArchived => {
            agent.copy_to(stage, ARCHIVE)?;
            return stage.apply(Effect::Remove(agent.transcript.clone()));
        }
        Action::IsRenamed => {
            let line = format!("{}\n", json!({"id": agent.id, "thread_name": text}));
            return stage.apply(Effect::Append(".codex/session_index.jsonl".into(), line));
        }
        Action::Delegates | Action::IsStampedByApp | Action::Retries => bail!("only Claude does that"),
        _ => {}
    }
    let now = agent.now(stage);
    let mut records = records(agent, action, text, now);
    if !agent.has_written && !records.is_empty() {
        records.insert(0, meta(agent));
    }
    agent.append(stage, records.into_iter().map(|record| merge(record, json!({"timestamp": now}))))?;
    let Some(pid) = pid else { return Ok(()) };
    match action {
        Action::Prompts => stage.apply(Effect::Hold(pid, agent.transcript.clone())),
        Action::Calls => stage.apply(Effect::Run(pid, agent.id.clone())),
        Action::IsAnswered if is_command => stage.apply(Effect::Run(pid, agent.id.clone())),
        Action::Returns | Action::IsInterrupted => stage.apply(Effect::Halt(pid)),
        _ => Ok(()),
    }
}

fn records(agent: &mut Agent, action: Action, text: &str, now: Timestamp) -> Vec<Value> {
    if matches!(action, Action::Prompts | Action::RunsLocalCommand) {
        agent.turn = new_id(now);
    }
    let (is_legacy, turn) = (agent.traits.is_legacy, agent.turn.clone());
    let event = |kind, fields| line("event_msg", merge(json!({"type": kind, "turn_id": turn}), fields));
    let message = |legacy, item, text: &str| match is_legacy {
        true => event(legacy, json!({"message": text})),
        false => event(
            "item_completed",
            json!({"item": {"type": item, "content": [{"type": "text", "text": text}]}}),
        ),
    };
    let call = |agent: &mut Agent, name: &str, arguments: Value| {
        let id = agent.new_call(now, name == "exec_command");
        line(
            "response_item",
            json!({"type": "function_call", "name": name, "arguments": arguments.to_string(), "call_id": id}),
        )
    };
    match action {
        Action::Prompts => {
            let context = json!({"cwd": agent.cwd, "approval_policy": "on-request", "sandbox_policy": {"type": "workspace-write"}});
            vec![
                event("task_started", json!({})),
                line("turn_context", context),
                message("user_message", "UserMessage", text),
            ]
        }
        Action::Thinks => vec![line("response_item", json!({"type": "reasoning", "summary": [text]}))],
        Action::Calls => vec![call(agent, "exec_command", json!({"cmd": text}))],
        Action::AsksPermission => {
            vec![call(
                agent,
                "exec_command",
                json!({"cmd": "./migrate.sh", "sandbox_permissions": "require_escalated"}),
            )]
        }
        Action::AsksQuestion => vec![call(agent, "request_user_input", json!({}))],
        Action::Returns | Action::IsAnswered => {
            // Approving a command writes nothing.
            let ended = agent.call.take_if(|(_, is_command)| action == Action::Returns || !*is_command);
            let output = |(id, _)| {
                line("response_item", json!({"type": "function_call_output", "call_id": id, "output": text}))
            };
            Vec::from_iter(ended.map(output))
        }
        Action::Answers => vec![message("agent_message", "AgentMessage", "Done.")],
        Action::Completes => {
            vec![
                message("agent_message", "AgentMessage", "Done."),
                event("task_complete", json!({"last_agent_message": "Done."})),
            ]
        }
        Action::Fails if is_legacy => vec![event("task_complete", json!({"last_agent_message": null}))],
        Action::Fails => {
            let info =
                json!({"http_connection_failed": {"http_status_code": text.parse::<u16>().unwrap_or(400)}});
            vec![event("task_complete", json!({"error": {"codex_error_info": info}}))]
        }
        Action::IsInterrupted => vec![event("turn_aborted", json!({"reason": "interrupted"}))],
        Action::RunsLocalCommand => vec![event("task_started", json!({})), event("task_complete", json!({}))],
        Action::KeepsBooks => {
            let info = json!({"last_token_usage": {"total_tokens": 64_000}, "model_context_window": 256_000});
            let limits = json!({"primary": {"used_percent": 41.0, "window_minutes": 300, "resets_at": now.as_second() + 3600}});
            vec![event("token_count", json!({"info": info, "rate_limits": limits}))]
        }
        _ => Vec::new(),
    }
}

fn meta(agent: &Agent) -> Value {
    let source = agent
        .traits
        .parent
        .as_ref()
        .map(|parent| json!({"subagent": {"thread_spawn": {"parent_thread_id": parent}}}));
    let meta = json!({
        "id": agent.id, "cwd": agent.cwd, "git": {"branch": "main"}, "source": source.unwrap_or("cli".into()),
        "originator": agent.traits.origin.as_deref().unwrap_or("codex-tui"),
        "cli_version": if agent.traits.is_legacy { "0.135.0" } else { "0.177.4" },
    });
    line("session_meta", meta)
}

fn line(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}
