//! Reads the prompt that Claude Code draws at the foot of its pane.
//!
//! ```text
//! ────────────────────────────
//!  Bash command
//!  Run the migration script
//! ╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌
//!  ./migrate.sh --env staging
//! ╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌
//!  Do you want to proceed?
//!  ❯ 1. Yes
//! ```

use crate::details::Reason;
use crate::excerpt::Excerpt;

/// What a prompt is about.
#[derive(Debug, Clone)]
pub(super) struct Prompt {
    pub(super) reason: Reason,
    pub(super) excerpt: Option<Excerpt>,
}

/// None unless the screen ends in a prompt that is whole, and of the kind that the registry names.
pub(super) fn read(screen: &str, named: Reason) -> Option<Prompt> {
    let lines: Vec<&str> = screen.trim_end().lines().collect();
    // A session that has a name shows it in another rule, below the prompt.
    let is_rule = |line: &&str| line.starts_with("──────────");
    let top = lines.split_last()?.1.iter().rposition(is_rule)?;
    let dialog = lines[top + 1..].iter().take_while(|line| !is_rule(line));
    let dialog: Vec<&str> = dialog.map(|line| bare(line)).filter(|line| !line.is_empty()).collect();
    let is_choosing = dialog.iter().any(|line| is_choice(line) || line.contains("esc to cancel"));
    let [head, body, foot] = sections(&dialog);
    let (reason, excerpt) = match (named, *head.first().filter(|_| is_choosing)?) {
        (Reason::Permission | Reason::Plan, "Would you like to proceed?") => (Reason::Plan, None),
        (Reason::Permission, title) if !foot.is_empty() => (named, permission(title, &head[1..], body)),
        (Reason::Question, title) if title.split_whitespace().next() == Some("Ask") => {
            (named, question(&dialog[1..]))
        }
        (Reason::Question | Reason::Other, _) if body.is_empty() => (named, question(&dialog)),
        _ => return None,
    };
    Some(Prompt { reason, excerpt })
}

/// A line without its margin.
fn bare(line: &str) -> &str {
    line.trim_start().trim_start_matches('│').trim()
}

/// What stands above, between and below the two dashed rules.
fn sections<'a>(dialog: &'a [&'a str]) -> [&'a [&'a str]; 3] {
    let is_rule = |line: &&str| line.starts_with("╌╌╌╌╌╌╌╌╌╌");
    match (dialog.iter().position(is_rule), dialog.iter().rposition(is_rule)) {
        (Some(first), Some(last)) if first < last => {
            [&dialog[..first], &dialog[first + 1..last], &dialog[last + 1..]]
        }
        _ => [dialog, &[], &[]],
    }
}

fn is_choice(line: &str) -> bool {
    let number = line.trim_start_matches(['❯', ' ']).split_once(". ").map(|(number, _)| number);
    number.is_some_and(|number| number.parse::<u8>().is_ok())
}

fn permission(title: &str, details: &[&str], body: &[&str]) -> Option<Excerpt> {
    let text = body.join("\n");
    let mut words = title.split_whitespace();
    match (words.next()?, words.next()) {
        (shell, Some("command")) => Excerpt::of_call(shell, &text),
        ("Edit", _) => Excerpt::of_call("Edit", details.first()?),
        ("Create" | "Overwrite" | "Write", _) => Excerpt::of_call("Write", details.first()?),
        ("Fetch", _) => Excerpt::of_call("WebFetch", body.first()?.strip_prefix("url: ")?),
        _ => match details.first().and_then(|tool| tool.strip_suffix(" Tool: (MCP)")) {
            Some(tool) => Excerpt::of_call(&tool.replacen(" — ", " ", 1), &text),
            None => {
                let (tool, subject) = text.strip_suffix(')')?.split_once('(')?;
                Excerpt::of_call(tool, subject.trim_matches('"'))
            }
        },
    }
}

fn question(lines: &[&str]) -> Option<Excerpt> {
    let is_past_it = |line: &&str| is_choice(line) || line.starts_with('❯') || line.contains("esc to ");
    let asked = &lines[..lines.iter().position(is_past_it)?];
    Some(Excerpt::of(&asked.join(" "))?.with_passage(&lines.join("\n")))
}

#[cfg(test)]
mod tests;
