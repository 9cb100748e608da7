//! The records of tool calls: the call, the end of each of its steps, and its output.

use std::time::Duration;

use jiff::Timestamp;

use super::calls::{Calls, Ending};
use super::policy::{Asks, Policy};
use super::script::{Action, Script};
use super::words;
use crate::details::{Reason, title_from};
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::turn::Event;

pub(super) fn called(calls: &mut Calls, policy: Policy, item: &Object, at: Timestamp) -> Vec<Event> {
    let call = item.mark("call_id").unwrap_or_default();
    let name = title_from(&item.word("name")).unwrap_or_default();
    let tool = match title_from(&item.word("namespace")) {
        Some(server) if server.starts_with("mcp__") => format!("{}__{name}", server.trim_end_matches('_')),
        _ => name,
    };
    let input = item.text("input").or_else(|| item.text("arguments")).unwrap_or_default();
    let asked = |call, reason, excerpt| Some(Event::Asked { call, reason, excerpt });
    let detail = match &*tool {
        "request_user_input" => asked(call.clone(), Reason::Question, words::question(&input)),
        // This call returns at once, while its question stands until the next message.
        "request_user_input_async" => {
            asked(Mark::new(format!("{call}-async")), Reason::Question, words::question(&input))
        }
        "request_permissions" if policy.asks != Asks::Never => {
            asked(call.clone(), Reason::Permission, words::reason(&input))
        }
        _ => {
            let script = Script::of(&tool, &input);
            let limit = script.limit.map(|limit| Event::Timed(call.clone(), limit));
            match Object::parse(&input).filter(|_| tool == "wait").and_then(|it| it.text("cell_id")) {
                Some(cell) => calls.await_cell(&call, &cell),
                None => calls.begin(&call, script, at),
            }
            limit
        }
    };
    [Event::Called { call, tool, excerpt: None }].into_iter().chain(detail).collect()
}

pub(super) fn returned(calls: &mut Calls, item: &Object) -> Event {
    let call = item.mark("call_id").unwrap_or_default();
    // An output can be huge, and matters only if the script could go on.
    let output = calls.has_steps_left(&call).then(|| {
        item.text("output").or_else(|| item.objects("output").first()?.text("text")).unwrap_or_default()
    });
    calls.returned(&call, &output.unwrap_or_default());
    Event::Returned(call)
}

/// Returns whether `kind` is the end of a step. `body` is the event's item, or in old files the event.
pub(super) fn finish_step(
    calls: &mut Calls,
    kind: &str,
    event: &Object,
    body: &Object,
    at: Timestamp,
) -> bool {
    let is_of: fn(&Action) -> bool = match kind {
        "CommandExecution" | "exec_command_end" => |action| matches!(action, Action::Command { .. }),
        "FileChange" | "patch_apply_end" => |action| *action == Action::Patch,
        "McpToolCall" | "mcp_tool_call_end" => |action| *action == Action::ForeignTool,
        _ => return false,
    };
    // The user's own `!` command can run in the middle of a turn.
    if body.word("source") != "user_shell" {
        let command: Vec<String> = body.get("command").unwrap_or_default();
        let ending = Ending {
            id: body.mark("id").or_else(|| body.mark("call_id")),
            is_of,
            command: command.last().map(String::as_str),
            reached: event.millis("started_at_ms"),
            ran_from: body.get("duration").and_then(|ran: Duration| at.checked_sub(ran).ok()).unwrap_or(at),
        };
        calls.finish_step(&ending, at);
    }
    true
}
