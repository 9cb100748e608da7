//! What a `user` record is. Most were not typed by the user.

use std::borrow::Cow;

use super::entrypoint::Entrypoint;
use crate::ids::Mark;
use crate::jsonl::Object;

const INTERRUPTIONS: &[&str] =
    &["[Request interrupted by user]", "[Request interrupted by user for tool use]"];
const LOCAL_COMMANDS: &[&str] = &["<command-name>", "<local-command-", "<bash-", "<user-memory-input>"];

pub(super) enum Input<'a> {
    Prompt {
        asker: Asker,
        text: Cow<'a, str>,
    },
    Results(Vec<Mark>),
    Interruption,
    /// A Stop hook sends the answer back.
    HookFeedback,
    /// The user ran a command that the model does not answer.
    LocalCommand,
    /// Something that the CLI adds for the model, within a turn or between two.
    Aside,
}

/// Who asked for a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Asker {
    Human,
    /// A program, through `-p` or the SDK.
    Script,
    /// Another member of the session's team.
    Teammate,
    /// A schedule, a background task's report, or a usage limit that has passed.
    Itself,
}

impl<'a> Input<'a> {
    pub(super) fn of(record: &Object<'a>) -> Input<'a> {
        let message = record.object("message");
        let blocks = message.objects("content");
        // Editors put what they add before the user's own words.
        let text = blocks.iter().rev().find_map(|block| block.text("text"));
        let text = text.or_else(|| message.text("content")).unwrap_or_default();
        // What was submitted is a prompt, whichever marker it quotes.
        let is_submitted = record.object("origin").word("kind") == "human" || record.has("promptSource");
        if !is_submitted && INTERRUPTIONS.contains(&&*text) {
            return Input::Interruption;
        }
        let results = blocks.iter().filter(|block| block.word("type") == "tool_result");
        let results: Vec<Mark> = results.filter_map(|block| block.mark("tool_use_id")).collect();
        let opens_a_turn = record.has("turnPosition") || text.starts_with("<task-notification>");
        if !results.is_empty() {
            Input::Results(results)
        } else if record.is_true("isCompactSummary") {
            Input::Aside
        } else if !opens_a_turn && record.is_true("isMeta") {
            if text.starts_with("Stop hook feedback:") { Input::HookFeedback } else { Input::Aside }
        } else if !opens_a_turn && !is_submitted && LOCAL_COMMANDS.iter().any(|tag| text.starts_with(tag)) {
            Input::LocalCommand
        } else {
            Input::Prompt { asker: Asker::of(record, &text), text }
        }
    }
}

impl Asker {
    fn of(record: &Object, text: &str) -> Asker {
        let is_from_teammate = || text.lines().take(2).any(|line| line.starts_with("<teammate-message"));
        match &*record.word("turnOrigin") {
            origin if origin == "human" || record.object("origin").word("kind") == "human" => Asker::Human,
            "scheduled" | "task_notification" | "auto_continuation" => Asker::Itself,
            _ if text.starts_with("<task-notification>") => Asker::Itself,
            _ if is_from_teammate() => Asker::Teammate,
            _ if Entrypoint::of(record) == Some(Entrypoint::Automation) => Asker::Script,
            _ => Asker::Human,
        }
    }
}
