//! Tool calls: what each acts on, how long it may take, and which may be waiting for leave.

use std::time::Duration;

use super::reason_to_ask;
use crate::details::title_from;
use crate::excerpt::Excerpt;
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::turn::{Call, Event, Turn};

/// After this, or the time that it names, a command is moved to the background.
const USUAL_TIMEOUT: Duration = Duration::from_mins(2);
/// The fields that say what a tool acts on, the most telling first.
const SUBJECTS: &[&str] =
    &["command", "file_path", "notebook_path", "url", "query", "pattern", "skill", "description"];

#[derive(Debug, Clone, Default)]
pub(super) struct Calls {
    /// Those of the open calls that are known to be past their permission.
    started: Vec<Mark>,
    /// The plan file that was written last.
    pub(super) draft: Option<Draft>,
    /// That was the last call.
    has_just_drafted: bool,
    /// The session is known not to be in plan mode, and so cannot ask for a plan's approval.
    is_outside_plan_mode: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Draft {
    pub(super) file_name: String,
    /// None after an edit, whose record has only a part of the plan.
    pub(super) excerpt: Option<Excerpt>,
}

impl Calls {
    pub(super) fn note_prompt(&mut self, prompt: &Object) {
        self.has_just_drafted = false;
        self.is_outside_plan_mode = prompt.text("permissionMode").is_some_and(|mode| mode != "plan");
    }

    /// Whether a permission that is asked for now is most likely that to go ahead with the plan.
    pub(super) fn has_plan_ready(&self) -> bool {
        self.has_just_drafted && !self.is_outside_plan_mode
    }

    /// Takes a `tool_use` block.
    pub(super) fn note_use(&mut self, block: &Object, turn: &Turn) -> Vec<Event> {
        let call = block.mark("id").unwrap_or_default();
        // One that is known already has started, so the user has answered it.
        if turn.is_calling(&call) {
            return vec![Event::Continued];
        }
        let mut events = self.call(&call, block);
        if let Some(Event::Called { tool, excerpt, .. }) = events.first()
            && let Some(reason) = reason_to_ask(tool)
        {
            events.push(Event::Asked { call, reason, excerpt: excerpt.clone() });
        }
        events
    }

    /// Takes a `call-started` record, which can come before or after its `tool_use`.
    pub(super) fn note_start(&mut self, record: &Object, turn: &Turn) -> Vec<Event> {
        let call = record.mark("toolUseId").unwrap_or_default();
        self.started.retain(|call| turn.is_calling(call));
        self.started.push(call.clone());
        // It starts only once the plan is approved.
        self.is_outside_plan_mode |= record.word("name") == "ExitPlanMode";
        let events = [Event::Continued].into_iter().chain(self.call(&call, record));
        events.chain([Event::Replied(Some(call))]).collect()
    }

    /// The model is asked only once every call has returned, though the results may be written later.
    pub(super) fn note_request(&mut self, turn: &Turn) {
        self.started = turn.calls.iter().map(|call| call.mark.clone()).collect();
    }

    /// The calls that have neither started nor returned. A subagent's launch never waits.
    pub(super) fn unstarted<'a>(&self, turn: &'a Turn) -> Vec<&'a Call> {
        let may_wait = |call: &&Call| !self.started.contains(&call.mark) && !is_launch(call);
        turn.calls.iter().filter(may_wait).collect()
    }

    fn call(&mut self, call: &Mark, block: &Object) -> Vec<Event> {
        let (tool, input) = (title_from(&block.word("name")).unwrap_or_default(), block.object("input"));
        let (excerpt, draft) = (excerpt(&tool, &input), Draft::of(&tool, &input));
        self.has_just_drafted = draft.is_some();
        self.is_outside_plan_mode &= tool != "EnterPlanMode";
        self.draft = draft.or(self.draft.take());
        let limit = matches!(&*tool, "Bash" | "PowerShell" | "TaskOutput")
            .then(|| input.get("timeout").map_or(USUAL_TIMEOUT, Duration::from_millis));
        let timed = limit.map(|limit| Event::Timed(call.clone(), limit));
        [Event::Called { call: call.clone(), tool, excerpt }].into_iter().chain(timed).collect()
    }
}

impl Draft {
    fn of(tool: &str, input: &Object) -> Option<Draft> {
        let file = matches!(tool, "Write" | "Edit").then(|| input.word("file_path").replace('\\', "/"))?;
        let (folder, name) = file.rsplit_once('/')?;
        let is_plan = folder.ends_with("/plans") && folder.contains("/.claude");
        is_plan
            .then(|| Draft { file_name: name.to_owned(), excerpt: Excerpt::of_plan(&input.word("content")) })
    }
}

pub(super) fn is_launch(call: &Call) -> bool {
    matches!(&*call.tool, "Agent" | "Task")
}

fn excerpt(tool: &str, input: &Object) -> Option<Excerpt> {
    match tool {
        "AskUserQuestion" => Excerpt::of_questions(&input.objects("questions")),
        "ExitPlanMode" => Excerpt::of_plan(&input.word("plan")),
        _ => match tool.strip_prefix("mcp__") {
            Some(name) => {
                let name = name.replacen("__", " ", 1);
                let arguments = input.fields().map(|(key, json)| format!("{key}: {json}"));
                Excerpt::of_call(&name, &Vec::from_iter(arguments).join("\n")).or_else(|| Excerpt::of(&name))
            }
            None => Excerpt::of_call(tool, &SUBJECTS.iter().find_map(|field| input.text(field))?),
        },
    }
}
