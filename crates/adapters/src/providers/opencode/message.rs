//! What the messages of both versions have in common: tools, answers and errors.

use std::time::Duration;

use jiff::Timestamp;

use crate::details::Reason;
use crate::errors::{excerpt_of_error, reason_for};
use crate::excerpt::Excerpt;
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::turn::{Ask, Call, Phase, Turn};

/// The inputs that say what a tool acts on, the most telling first.
const SUBJECTS: [&str; 7] = ["command", "filePath", "path", "url", "pattern", "query", "description"];

/// How a session stands, going by its newest messages.
#[derive(Debug, Clone, Default)]
pub(super) struct Progress {
    pub(super) turn: Turn,
    /// Those of the model's last call, ended or not.
    pub(super) tools: Vec<Tool>,
    /// The tokens in the model's context.
    pub(super) context: Option<u64>,
}

#[derive(Debug, Clone)]
pub(super) struct Tool {
    pub(super) call: Call,
    pub(super) subject: Option<Excerpt>,
    pub(super) is_running: bool,
    pub(super) ended: Option<Timestamp>,
    /// It has begun to report, which a command does only once it is allowed.
    pub(super) has_output: bool,
    /// It would touch a `.env` file, which needs leave by default.
    pub(super) touches_secrets: bool,
    question: Option<Excerpt>,
}

impl Tool {
    /// None until the model has finished writing its input.
    pub(super) fn new(
        mark: Mark,
        name: String,
        state: &Object,
        [since, ended]: [Option<Timestamp>; 2],
    ) -> Option<Tool> {
        let (since, input) = (since?, state.object("input"));
        let subject = SUBJECTS.iter().find_map(|key| input.text(key)).unwrap_or_default();
        let file = subject.rsplit(['/', '\\']).next().unwrap_or_default();
        let is_secret = file.ends_with(".env") || file.starts_with(".env.") && !file.ends_with(".example");
        let excerpt = Excerpt::of_call(&name, &subject).or_else(|| Excerpt::of(&name));
        Some(Tool {
            subject: Excerpt::of(&subject),
            is_running: state.word("status") == "running",
            ended,
            has_output: state.has("metadata"),
            touches_secrets: is_secret && matches!(&*name, "read" | "write" | "edit"),
            question: Excerpt::of_questions(&input.objects("questions")),
            call: Call {
                mark,
                tool: name,
                since,
                limit: input.get("timeout").map(|millis| (since, Duration::from_millis(millis))),
                excerpt,
            },
        })
    }

    pub(super) fn permission(&self, mark: Mark, since: Timestamp) -> Ask {
        Ask { mark, reason: Reason::Permission, since, excerpt: self.call.excerpt.clone() }
    }

    /// These tools wait for the user whatever the permissions are.
    fn ask(&self) -> Option<Ask> {
        let reason = match &*self.call.tool {
            "question" => Reason::Question,
            "plan_exit" => Reason::Plan,
            _ => return None,
        };
        Some(Ask {
            mark: self.call.mark.clone(),
            reason,
            since: self.call.since,
            excerpt: self.question.clone(),
        })
    }
}

impl Progress {
    /// A turn that stands so, with what its tools are doing if it is open.
    pub(super) fn new(phase: Phase, heard: Timestamp, tools: Vec<Tool>) -> Progress {
        let running = || tools.iter().filter(|tool| tool.is_running && phase == Phase::Open);
        let calls = running().map(|tool| tool.call.clone()).collect();
        let asks = running().filter_map(Tool::ask).collect();
        Progress {
            turn: Turn { phase, heard: Some(heard), calls, asks, ..Turn::default() },
            tools,
            context: None,
        }
    }

    pub(super) fn running_tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().filter(|tool| tool.is_running && self.turn.phase == Phase::Open)
    }
}

/// The answer, if this part of a message is text that the model wrote.
pub(super) fn answer_in(part: &Object) -> Option<Excerpt> {
    let is_answer = part.word("type") == "text" && !part.is_true("synthetic");
    is_answer.then(|| Excerpt::of_answer(&part.word("text")))?
}

/// None before the model has answered.
pub(super) fn context_of(message: &Object) -> Option<u64> {
    let tokens = message.object("tokens");
    let cache = tokens.object("cache");
    let counts = [tokens.get("input"), tokens.get("output"), cache.get("read"), cache.get("write")];
    Some(counts.into_iter().flatten().fold(0, u64::saturating_add)).filter(|&sum| sum > 0)
}

/// A turn's failure with this error, whose `kind` is as in `ProviderAuthError` or `provider.auth`.
pub(super) fn failure(mark: Mark, kind: &str, status: Option<u16>, text: &str) -> (Phase, Option<Excerpt>) {
    let reason = match reason_for(status, text) {
        Reason::Api if kind.to_lowercase().contains("auth") => Reason::SignIn,
        reason => reason,
    };
    (Phase::Failed(mark, reason), excerpt_of_error(text))
}
