//! Finds the words that matter to the user, among what Codex and its clients wrap around them.

use crate::details::title_from;
use crate::excerpt::Excerpt;
use crate::jsonl::Object;

/// Editors and the desktop app put their context first, and the user's words after this heading.
const REQUEST_HEADING: &str = "## My request for Codex:";
const PLAN_PREAMBLES: &[&str] = &["Implement the following plan:", "PLEASE IMPLEMENT THIS PLAN:"];
/// Opens the prompt of a scheduled turn, and the verdict at the end of its answer.
const HEARTBEAT: &str = "<heartbeat>";

pub(super) fn title(prompt: &str) -> Option<String> {
    let request = prompt.split_once(REQUEST_HEADING).map_or(prompt, |(_, request)| request).trim_start();
    match PLAN_PREAMBLES.iter().find_map(|preamble| request.strip_prefix(preamble)) {
        Some(plan) => title_from(heading(plan)),
        None => title_from(request).filter(|_| !request.starts_with(HEARTBEAT)),
    }
}

/// Whether a scheduled turn found nothing worth telling.
pub(super) fn is_quiet_heartbeat(answer: &str) -> bool {
    answer.rsplit_once(HEARTBEAT).is_some_and(|(_, verdict)| {
        element(verdict, "decision") == Some("DONT_NOTIFY") && verdict.trim_end().ends_with("</heartbeat>")
    })
}

pub(super) fn answer(text: &str) -> Option<Excerpt> {
    match text.rsplit_once(HEARTBEAT) {
        Some((before, verdict)) => Excerpt::of_answer(element(verdict, "message").unwrap_or(before)),
        None => Excerpt::of_answer(text),
    }
}

pub(super) fn plan(text: &str) -> Option<Excerpt> {
    Excerpt::of_call("Plan", heading(text))
}

/// Takes a `review_output`.
pub(super) fn review(output: &Object) -> Option<Excerpt> {
    Excerpt::of(&output.word("overall_explanation"))
}

/// Takes the arguments of a call that asks questions.
pub(super) fn question(arguments: &str) -> Option<Excerpt> {
    let arguments = Object::parse(arguments)?;
    let questions = arguments.objects("questions");
    let first = questions.first()?;
    Excerpt::of(&first.text("question").or_else(|| first.text("title"))?)
}

/// Takes the arguments of `request_permissions`.
pub(super) fn reason(arguments: &str) -> Option<Excerpt> {
    Excerpt::of(&Object::parse(arguments)?.word("reason"))
}

/// An error's message can be the server's whole reply.
pub(super) fn error(message: &str) -> Option<Excerpt> {
    let inner = Object::parse(message).and_then(|reply| reply.object("error").string("message"));
    Excerpt::of(inner.as_deref().unwrap_or(message))
}

fn heading(plan: &str) -> &str {
    plan.trim_start().lines().next().unwrap_or_default().trim_start_matches('#')
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_users_own_words() {
        let cases = [
            ("# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\nFix the cart\n", Some("Fix the cart")),
            ("# Files mentioned by the user:\r\n\r\n## a.png: /a.png\r\n\r\n## My request for Codex:\r\n", None),
            ("PLEASE IMPLEMENT THIS PLAN:\n# Move sessions\n1. Add Redis", Some("Move sessions")),
            ("<heartbeat>\n<instructions>Look again.</instructions>\n</heartbeat>", None),
            ("# of open orders?", Some("# of open orders?")),
        ];
        for (prompt, expected) in cases {
            assert_eq!(title(prompt).as_deref(), expected);
        }
    }
}
