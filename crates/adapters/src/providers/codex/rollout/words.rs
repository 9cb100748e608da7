//! Finds the words that matter to the user, among what Codex and its clients wrap around them.

use crate::details::title_from;
use crate::errors::excerpt_of_error;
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
        Some(plan) => title_from(plan.trim_start().trim_start_matches('#')),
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

/// Takes a `review_output`.
pub(super) fn review(output: &Object) -> Option<Excerpt> {
    Excerpt::of(&output.word("overall_explanation"))
}

/// Takes the arguments of a call that asks questions.
pub(super) fn question(arguments: &str) -> Option<Excerpt> {
    Excerpt::of_questions(&Object::parse(arguments)?.objects("questions"))
}

/// Takes the arguments of `request_permissions`.
pub(super) fn reason(arguments: &str) -> Option<Excerpt> {
    Excerpt::of(&Object::parse(arguments)?.word("reason"))
}

/// A usage limit's message has its offers in the middle, and the time of the reset at its very end.
pub(super) fn error(message: &str) -> Option<Excerpt> {
    match message.split_once(". ").zip(message.rsplit_once(" or try again ")) {
        Some(((what, _), (_, when))) => {
            Some(Excerpt::of(&format!("{what}. Try again {when}"))?.with_passage(message))
        }
        None => excerpt_of_error(message),
    }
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
            (
                "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\nFix the cart\n",
                Some("Fix the cart"),
            ),
            (
                "# Files mentioned by the user:\r\n\r\n## a.png: /a.png\r\n\r\n## My request for Codex:\r\n",
                None,
            ),
            ("PLEASE IMPLEMENT THIS PLAN:\n# Move sessions\n1. Add Redis", Some("Move sessions")),
            ("<heartbeat>\n<instructions>Look again.</instructions>\n</heartbeat>", None),
            ("# of open orders?", Some("# of open orders?")),
        ];
        for (prompt, expected) in cases {
            assert_eq!(title(prompt).as_deref(), expected);
        }
    }
}
