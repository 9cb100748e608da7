//! The questions of a tool that asks the user, to which all agents give much the same shape.

use super::Excerpt;
use crate::jsonl::Object;

impl Excerpt {
    /// The line is the first question, and the passage has each with its choices.
    pub(crate) fn of_questions(questions: &[Object]) -> Option<Excerpt> {
        let passage = Vec::from_iter(questions.iter().filter_map(with_choices)).join("\n");
        Some(Excerpt::of(&words(questions.first()?)?)?.with_passage(&passage))
    }
}

fn words(question: &Object) -> Option<String> {
    ["question", "title", "prompt"].iter().find_map(|key| question.string(key))
}

/// A choice is a plain text, or an object with a label.
fn with_choices(question: &Object) -> Option<String> {
    let labels = || question.objects("options").iter().filter_map(|option| option.string("label")).collect();
    let choices: Vec<String> = question.get("options").unwrap_or_else(labels);
    let lines = (1..).zip(choices).map(|(number, choice)| format!("\n{number}. {choice}"));
    Some(words(question)? + &String::from_iter(lines))
}
