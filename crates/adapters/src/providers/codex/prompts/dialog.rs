//! Reads a prompt from the text of a pane, for what the rollout lacks: a computed command, a host, a form.

use crate::details::Reason;
use crate::excerpt::Excerpt;
use crate::providers::codex::rollout::{Action, Due};

const COMMAND: &str = "Would you like to run the following command?";
const EDITS: &str = "Would you like to make the following edits?";
const NETWORK: &str = "Do you want to approve network access";
const FOOTER: &str = "esc to cancel";

#[derive(Debug, PartialEq)]
pub(super) enum Dialog {
    Command(String),
    Edits(String),
    Permission(String),
    Question(String),
}

/// The step that a prompt is about, and what it asks. It quotes nothing rather than the wrong step.
pub(super) fn subject<'a>(
    suspects: &[&'a Due<'a>],
    dialog: Option<&Dialog>,
) -> Option<(&'a Due<'a>, Reason, Option<Excerpt>)> {
    let first = *suspects.first()?;
    let Some(dialog) = dialog else {
        let is_sure = suspects.len() == 1;
        return Some((first, Reason::Permission, first.step.excerpt.clone().filter(|_| is_sure)));
    };
    if let Some(quoted) = suspects.iter().find(|it| dialog.quotes(&it.step.action)) {
        return Some((quoted, Reason::Permission, quoted.step.excerpt.clone()));
    }
    let fitting = suspects.iter().find(|it| dialog.fits(&it.step.action));
    Some((fitting.unwrap_or(&first), dialog.reason(), dialog.excerpt()))
}

impl Dialog {
    /// The dialog at the foot of the screen.
    pub(super) fn on(screen: &str) -> Option<Dialog> {
        let lines: Vec<&str> = screen.lines().map(str::trim).collect();
        let lines = &lines[..lines.iter().rposition(|line| line.contains(FOOTER))?];
        (0..lines.len()).rev().find_map(|start| Dialog::headed_by(&lines[start..]))
    }

    fn headed_by(lines: &[&str]) -> Option<Dialog> {
        let (&heading, body) = lines.split_first()?;
        let is_choice = |line: &str| line.starts_with('›') || line.starts_with("1. Yes");
        let body = || body.iter().copied().take_while(|line| !is_choice(line));
        let joined = |lines: &mut dyn Iterator<Item = &str>, between| Vec::from_iter(lines).join(between);
        Some(match heading {
            COMMAND => {
                let command = joined(&mut body().skip_while(|line| !line.starts_with("$ ")), "\n");
                Dialog::Command(command.trim_start_matches("$ ").trim_end().to_owned())
            }
            EDITS => {
                Dialog::Edits(joined(&mut body().filter_map(|line| line.strip_prefix("Destination: ")), ", "))
            }
            _ if heading.starts_with(NETWORK) => Dialog::Permission(paragraph(lines.iter().copied())),
            _ if is_form_heading(heading) => {
                let message = || body().skip_while(|line| line.is_empty() || line.starts_with("Server: "));
                match message().next()?.starts_with("Allow ") {
                    true => Dialog::Permission(joined(&mut message(), " ").trim_end().to_owned()),
                    false => Dialog::Question(paragraph(message())),
                }
            }
            _ => return None,
        })
    }

    /// Whether it shows this step's command. The screen breaks lines where it likes.
    fn quotes(&self, step: &Action) -> bool {
        let letters = |text: &str| String::from_iter(text.split_whitespace());
        match (self, step) {
            (Dialog::Command(shown), Action::Command { start: Some(start), .. }) => {
                letters(shown) == letters(start)
            }
            _ => false,
        }
    }

    fn fits(&self, step: &Action) -> bool {
        match self {
            Dialog::Command(_) => matches!(step, Action::Command { .. }),
            Dialog::Edits(_) => *step == Action::Patch,
            Dialog::Permission(_) | Dialog::Question(_) => *step == Action::ForeignTool,
        }
    }

    fn reason(&self) -> Reason {
        if matches!(self, Dialog::Question(_)) { Reason::Question } else { Reason::Permission }
    }

    fn excerpt(&self) -> Option<Excerpt> {
        match self {
            Dialog::Command(command) => Excerpt::of_call("Shell", command),
            Dialog::Edits(files) => Excerpt::of_call("Edit", files),
            Dialog::Permission(text) | Dialog::Question(text) => Excerpt::of(text),
        }
    }
}

/// As in `Field 1/2`.
fn is_form_heading(line: &str) -> bool {
    let count = line.strip_prefix("Field ").and_then(|rest| rest.split_once('/'));
    count.is_some_and(|(number, _)| number.parse::<u8>().is_ok())
}

fn paragraph<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(lines.take_while(|line| !line.is_empty())).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_standing_dialog_is_read() {
        let choices =
            "\n\n› 1. Yes, proceed (y)\n  2. No (esc)\n\n  Press enter to confirm or esc to cancel\n";
        let command = format!("  {COMMAND}\n\n  Reason: May I?\n\n  $ make clean &&\n  make");
        let text = str::to_owned;
        let cases = [
            (format!("$ echo old\n{command}{choices}"), Some(Dialog::Command(text("make clean &&\nmake")))),
            (format!("{command}\n\n› Ask Codex to do anything"), None),
            (
                format!("{command}\n  {EDITS}\n  Destination: /a\n  Destination: /b{choices}"),
                Some(Dialog::Edits(text("/a, /b"))),
            ),
            (
                format!("  {NETWORK} to\n  \"a.test\"?\n\n  Reason: it needs approval{choices}"),
                Some(Dialog::Permission(format!("{NETWORK} to \"a.test\"?"))),
            ),
            (
                text(
                    "  Field 1/1\n  Server: ops\n\n  Which channel?\n\n  Channel\n  › Type\n  enter to submit | esc to cancel",
                ),
                Some(Dialog::Question(text("Which channel?"))),
            ),
            (format!("  Something new?{choices}"), None),
        ];
        for (screen, expected) in cases {
            assert_eq!(Dialog::on(&screen), expected, "{screen}");
        }
    }
}
