//! The steps that a tool call sets out to take. Most models send a script that calls several tools, and a
//! direct call counts as a script of one step.

use std::time::Duration;

use super::tokens::{Token, bracketed, properties, tokens};
use crate::excerpt::Excerpt;

const COMMAND_TOOLS: &[&str] = &["exec_command", "shell", "shell_command"];
/// They return at once, and never ask.
const INSTANT_TOOLS: &[&str] = &["update_plan", "view_image", "create_goal", "get_goal", "update_goal"];
const PATCH_HEADERS: &[&str] = &["*** Add File: ", "*** Update File: ", "*** Delete File: "];
const TIME_LIMITS: &[&str] = &["duration_ms", "timeout_ms", "yield_time_ms"];
/// After one of these, a step may be skipped or repeated.
const CONTROL_WORDS: &[&str] = &["if", "for", "while", "do", "switch", "catch", "function"];
/// Enough of a command to tell it from its neighbours.
const COMMAND_CHARS: usize = 200;
const USUAL_YIELD: Duration = Duration::from_secs(10);
const MOST_STEPS: usize = 32;

#[derive(Debug, Clone, Default)]
pub(super) struct Script {
    pub(super) steps: Vec<Step>,
    /// Each step is taken once, in the order written.
    pub(super) is_straight: bool,
    /// How long it says that it may take.
    pub(super) limit: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Step {
    pub(crate) action: Action,
    /// Steps of one wave start together, as in `Promise.all`.
    pub(super) wave: usize,
    pub(crate) excerpt: Option<Excerpt>,
    /// After this long the script goes on, and leaves the command running.
    pub(crate) yields_after: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Action {
    /// `start` is how its text begins, unless that is computed.
    Command {
        start: Option<String>,
        leaves_sandbox: bool,
    },
    Patch,
    /// A tool that can ask at any moment: that of an MCP server, or one whose name is computed.
    ForeignTool,
    /// A timer, or another tool that takes time and leaves no record.
    Wait,
}

impl Script {
    pub(super) fn of(tool: &str, input: &str) -> Script {
        let tokens = match tool {
            "apply_patch" if input.starts_with("***") => vec![Token::Text(input.to_owned())],
            _ => tokens(input),
        };

        let limits = TIME_LIMITS.iter().flat_map(|name| properties(&tokens, name)).filter_map(millis);
        let limit = limits.reduce(Duration::saturating_add);
        match tool {
            "exec" => Script { limit, ..Script::of_javascript(&tokens) },
            _ => Script { steps: Vec::from_iter(Step::of(tool, &tokens, 0)), is_straight: true, limit },
        }
    }

    fn of_javascript(tokens: &[Token]) -> Script {
        let calls: Vec<_> =
            (0..tokens.len()).filter_map(|at| call_at(&tokens[at..]).map(|call| (at, call))).collect();
        let (mut steps, mut wave, mut read) = (Vec::new(), 0, 0);
        for &(at, (tool, arguments)) in calls.iter().take(MOST_STEPS) {
            wave += usize::from(tokens[read..at].iter().any(|token| token.is_one_of(&["await"])));
            read = at;
            // A lone call's arguments can be put in a variable first.
            let is_indirect = calls.len() == 1 && matches!(arguments, [Token::Word(_)]);
            steps.extend(Step::of(tool, if is_indirect { tokens } else { arguments }, wave));
        }
        let branches = |pair: &[Token; 2]| match pair {
            [Token::Sign('='), Token::Sign('>')] | [Token::Sign('&'), Token::Sign('&')] => true,
            [Token::Sign('?'), next] => !matches!(next, Token::Sign('.')),
            [word, _] => word.is_one_of(CONTROL_WORDS),
        };
        let before_last_call = tokens.get(..=read).unwrap_or_default();
        let is_straight = calls.len() <= MOST_STEPS && !before_last_call.array_windows().any(branches);
        Script { steps, is_straight, limit: None }
    }
}

/// The tool whose call begins here, and its arguments.
fn call_at(tokens: &[Token]) -> Option<(&str, &[Token])> {
    match tokens {
        [tools, Token::Sign('.'), Token::Word(tool), Token::Sign('('), ..] if tools.is_one_of(&["tools"]) => {
            Some((tool, bracketed(&tokens[3..])))
        }
        [tools, Token::Sign('['), ..] if tools.is_one_of(&["tools"]) => Some(("", &[])),
        [Token::Word(timer), ..] if timer == "setTimeout" => Some((timer, &[])),
        _ => None,
    }
}

impl Step {
    fn of(tool: &str, arguments: &[Token], wave: usize) -> Option<Step> {
        let (action, excerpt) = match tool {
            _ if INSTANT_TOOLS.contains(&tool) => return None,
            _ if COMMAND_TOOLS.contains(&tool) => command(arguments),
            "apply_patch" => (Action::Patch, patched_files(arguments)),
            _ if let Some(name) = tool.strip_prefix("mcp__") => {
                (Action::ForeignTool, Excerpt::of_call("MCP", &name.replacen("__", ".", 1)))
            }
            "" | "request_permissions" => (Action::ForeignTool, None),
            _ => (Action::Wait, None),
        };
        let yields_after = properties(arguments, "yield_time_ms").next().map_or(Some(USUAL_YIELD), millis);
        Some(Step { action, wave, excerpt, yields_after: yields_after.filter(|_| tool == "exec_command") })
    }
}

impl Action {
    /// Whether `text` is the text of this command.
    pub(crate) fn is_command(&self, text: &str) -> bool {
        matches!(self, Action::Command { start: Some(start), .. } if text.chars().take(COMMAND_CHARS).eq(start.chars()))
    }
}

fn millis(value: &Token) -> Option<Duration> {
    let Token::Word(number) = value else { return None };
    Some(Duration::from_millis(number.parse::<u32>().ok()?.into()))
}

fn command(arguments: &[Token]) -> (Action, Option<Excerpt>) {
    let only = |name| match Vec::from_iter(properties(arguments, name))[..] {
        [Token::Text(text)] => Some(text.as_str()),
        _ => None,
    };
    let text = only("cmd").or_else(|| only("command"));
    let action = Action::Command {
        start: text.map(|text| text.chars().take(COMMAND_CHARS).collect()),
        leaves_sandbox: only("sandbox_permissions") == Some("require_escalated"),
    };
    let excerpt = text.and_then(|text| Excerpt::of_call("Shell", text));
    (action, excerpt.or_else(|| Excerpt::of(only("justification")?)))
}

fn patched_files(arguments: &[Token]) -> Option<Excerpt> {
    let texts = arguments.iter().filter_map(|token| match token {
        Token::Text(text) | Token::Template(text) => Some(text),
        _ => None,
    });
    let file = |line| PATCH_HEADERS.iter().find_map(|header| str::strip_prefix(line, header));
    let files: Vec<_> = texts.flat_map(|text| text.lines()).filter_map(file).map(str::trim).collect();
    let is_computed = arguments.contains(&Token::Sign('+')) || files.iter().any(|file| file.contains("${"));
    Excerpt::of_call("Edit", &files.join(", ")).filter(|_| !is_computed)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Waves are parted by `;`, `!` marks a command that leaves the sandbox, and `*` a script that branches.
    fn outline(tool: &str, input: &str) -> String {
        let script = Script::of(tool, input);
        let step = |step: &Step| {
            let mark =
                if matches!(step.action, Action::Command { leaves_sandbox: true, .. }) { "!" } else { "" };
            format!("{}{mark}", step.excerpt.as_ref().map_or("?", Excerpt::as_str))
        };
        let waves = script.steps.chunk_by(|a, b| a.wave == b.wave);
        let waves: Vec<_> = waves.map(|wave| Vec::from_iter(wave.iter().map(step)).join(" & ")).collect();
        format!("{}{}", waves.join("; "), if script.is_straight { "" } else { " *" })
    }

    #[test]
    fn steps_are_read_from_arguments_and_scripts() {
        #[rustfmt::skip]
        let cases = [
            ("exec_command", r#"{"cmd":"make caf\u00e9","sandbox_permissions":"require_escalated"}"#, "Shell: make café!"),
            ("exec_command", r#"{"cmd":"rg 'sandbox_permissions:\"require_escalated\",'"}"#, r#"Shell: rg 'sandbox_permissions:"require_escalated",'"#),
            ("apply_patch", "*** Begin Patch\n*** Update File: a.rs\n+*** Add File: x\n*** Delete File: b.rs", "Edit: a.rs, b.rs"),
            ("mcp__ops__deploy", "{}", "MCP: ops.deploy"),
            ("exec", "// tools.exec_command({cmd:'rm'})\nawait tools.exec_command({cmd:'ls'})", "Shell: ls"),
            ("exec", "const a = {cmd: 'x', sandbox_permissions: `require_escalated`}; await tools.exec_command(a)", "Shell: x!"),
            ("exec", "await tools.exec_command({cmd: 'rm ' + path})", "?"),
            ("exec", "await tools.exec_command({cmd: `rm ${path}`, justification: 'May I?'})", "May I?"),
            ("exec", "await tools.apply_patch(`*** Begin Patch\n*** Add File: ${dir}/x`)", "?"),
            ("exec", "await tools.update_plan({}); await tools.exec_command({cmd:'a'}); await tools.exec_command({cmd:'b'})", "Shell: a; Shell: b"),
            ("exec", "const r = await Promise.all([tools.exec_command({cmd:'a'}), tools.exec_command({cmd:'b'})]); r.map(x => text(x))", "Shell: a & Shell: b"),
            ("exec", "for (const cmd of list) await tools.exec_command({cmd})", "? *"),
            ("exec", "await new Promise(done => setTimeout(done, 9)); await tools.exec_command({cmd:'a'})", "?; Shell: a *"),
        ];
        for (tool, input, expected) in cases {
            assert_eq!(outline(tool, input), expected, "{input}");
        }
    }
}
