//! What Copilot's tool calls and permission requests say that they want.

use jiff::Timestamp;

use crate::details::{Reason, title_from};
use crate::excerpt::Excerpt;
use crate::jsonl::Object;
use crate::turn::{Ask, Event};

/// From the `data` of `tool.execution_start`.
pub(super) fn called(start: &Object) -> Event {
    let (tool, arguments) =
        (title_from(&start.word("toolName")).unwrap_or_default(), start.object("arguments"));
    let subject = ["command", "path", "url", "pattern", "query", "description"];
    let subject = subject.iter().find_map(|key| arguments.text(key));
    let excerpt = subject.and_then(|subject| Excerpt::of_call(&tool, &subject));
    Event::Called { call: start.mark("toolCallId").unwrap_or_default(), tool, excerpt }
}

/// The same, if the tool is one that waits for the user.
pub(super) fn asked(start: &Object, since: Timestamp) -> Option<Ask> {
    let arguments = start.object("arguments");
    let (reason, excerpt) = match &*start.word("toolName") {
        "ask_user" => {
            let question = arguments.text("message").or_else(|| arguments.text("question"));
            (Reason::Question, Excerpt::of(&question.unwrap_or_default()))
        }
        "exit_plan_mode" => (Reason::Plan, Excerpt::of_plan(&arguments.word("summary"))),
        _ => return None,
    };
    Some(Ask { mark: start.mark("toolCallId")?, reason, since, excerpt })
}

/// From the `data` of `permission.requested`. None if a hook has answered it.
pub(super) fn requested(data: &Object, since: Timestamp) -> Option<Ask> {
    let request = data.object("permissionRequest");
    let subject = ["fullCommandText", "toolName", "fileName", "path", "url", "intention"];
    let subject = subject.iter().find_map(|key| request.text(key));
    let asker = request.text("serverName").unwrap_or_else(|| request.word("kind"));
    let excerpt = subject.and_then(|subject| Excerpt::of_call(&asker, &subject));
    let mark = data.mark("requestId").filter(|_| !data.is_true("resolvedByHook"))?;
    Some(Ask { mark, reason: Reason::Permission, since, excerpt })
}
