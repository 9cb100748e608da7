//! Gemini's tool calls. One is `scheduled` both while it waits for leave and while it runs.

use crate::details::{Reason, title_from};
use crate::excerpt::Excerpt;
use crate::jsonl::Object;
use crate::turn::{Event, Turn};

pub(super) const SHELL: &str = "run_shell_command";
/// These are over at once when they are allowed.
pub(super) const INSTANT: &[&str] = &["write_file", "replace", "activate_skill"];
/// These are shown to the user however much is allowed.
pub(super) const DIALOGS: &[&str] = &["ask_user", "exit_plan_mode"];
/// The calls of a subagent are in a chat of its own.
pub(super) const DELEGATION: &str = "invoke_agent";

/// What one entry of a message's `toolCalls` adds to the turn.
pub(super) fn events(entry: &Object, turn: &Turn) -> Vec<Event> {
    let call = entry.mark("id").unwrap_or_default();
    match (matches!(&*entry.word("status"), "success" | "cancelled" | "error"), turn.is_calling(&call)) {
        (true, true) => return vec![Event::Returned(call)],
        (false, false) => {}
        _ => return Vec::new(),
    }
    let (tool, arguments) = (title_from(&entry.word("name")).unwrap_or_default(), entry.object("args"));
    let asked = |reason, excerpt| Event::Asked { call: call.clone(), reason, excerpt };
    let ask = match &*tool {
        "ask_user" => Some(asked(Reason::Question, Excerpt::of_questions(&arguments.objects("questions")))),
        "exit_plan_mode" => {
            Some(asked(Reason::Plan, Excerpt::of_call("Plan", &arguments.word("plan_filename"))))
        }
        _ => None,
    };
    let subject = ["command", "file_path", "pattern", "query", "prompt", "name"];
    let excerpt = match subject.iter().find_map(|key| arguments.text(key)) {
        Some(subject) => Excerpt::of_call(if tool == SHELL { "Shell" } else { &tool }, &subject),
        None => Excerpt::of(&tool),
    };
    [Event::Called { call, tool, excerpt }].into_iter().chain(ask).collect()
}
