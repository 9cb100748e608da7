//! What a tool call sets out to do, read from its JSON arguments or its JavaScript.
//!
//! The text is cut into tokens first, so a command that only quotes `require_escalated` asks for nothing.

use std::iter::Peekable;
use std::str::Chars;

const COMMAND_TOOLS: &[&str] = &["exec_command", "shell", "shell_command"];
const PATCH_HEADERS: &[&str] = &["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Step {
    Command { text: String, leaves_sandbox: bool },
    Patch { files: Vec<String> },
}

#[derive(Debug, PartialEq)]
enum Token {
    Word(String),
    Text(String),
    Sign(char),
}

pub(super) fn steps(tool: &str, input: &str) -> Vec<Step> {
    match tool {
        "apply_patch" if input.starts_with("***") => vec![patch(input)],
        "exec" => script_steps(&tokens(input)),
        _ if COMMAND_TOOLS.contains(&tool) => vec![command(&tokens(input))],
        _ => Vec::new(),
    }
}

fn script_steps(tokens: &[Token]) -> Vec<Step> {
    let call_at = |index: usize| match &tokens[index..] {
        [Token::Word(name), Token::Sign('('), ..]
            if name == "apply_patch" || COMMAND_TOOLS.contains(&&**name) =>
        {
            Some((index, name == "apply_patch"))
        }
        _ => None,
    };
    let calls: Vec<(usize, bool)> = (0..tokens.len()).filter_map(call_at).collect();
    let step = |(nth, &(index, is_patch)): (usize, &(usize, bool))| {
        // Arguments can be put in a variable first, so the first call also takes what precedes it.
        let own =
            &tokens[if nth == 0 { 0 } else { index }..calls.get(nth + 1).map_or(tokens.len(), |next| next.0)];
        let texts =
            own.iter().filter_map(|token| if let Token::Text(text) = token { Some(&**text) } else { None });
        if is_patch { patch(&texts.collect::<Vec<_>>().join("\n")) } else { command(own) }
    };
    calls.iter().enumerate().map(step).collect()
}

fn command(tokens: &[Token]) -> Step {
    let property = |wanted: &str| {
        tokens.windows(3).find_map(|window| match window {
            [Token::Word(name) | Token::Text(name), Token::Sign(':'), Token::Text(value)]
                if name == wanted =>
            {
                Some(&**value)
            }
            _ => None,
        })
    };
    Step::Command {
        text: property("cmd").or_else(|| property("command")).unwrap_or_default().to_owned(),
        leaves_sandbox: matches!(
            property("sandbox_permissions"),
            Some("require_escalated" | "with_additional_permissions")
        ),
    }
}

fn patch(text: &str) -> Step {
    let file = |line: &str| {
        PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(|file| file.trim().to_owned())
    };
    Step::Patch { files: text.lines().filter_map(file).collect() }
}

fn tokens(source: &str) -> Vec<Token> {
    let (mut chars, mut tokens) = (source.chars().peekable(), Vec::new());
    let is_word = |c: &char| c.is_alphanumeric() || *c == '_';
    while let Some(c) = chars.next() {
        match (c, chars.peek()) {
            ('"' | '\'' | '`', _) => tokens.push(Token::Text(literal(&mut chars, c))),
            ('/', Some('/')) => drop(chars.find(|&c| c == '\n')),
            ('/', Some('*')) => while chars.any(|c| c == '*') && chars.next_if_eq(&'/').is_none() {},
            _ if is_word(&c) => {
                let rest = std::iter::from_fn(|| chars.next_if(is_word));
                tokens.push(Token::Word(std::iter::once(c).chain(rest).collect()));
            }
            _ if c.is_whitespace() => {}
            _ => tokens.push(Token::Sign(c)),
        }
    }
    tokens
}

fn literal(chars: &mut Peekable<Chars>, quote: char) -> String {
    let mut text = String::new();
    while let Some(c) = chars.next().filter(|&c| c != quote) {
        text.extend(if c == '\\' { chars.next().map(|c| if c == 'n' { '\n' } else { c }) } else { Some(c) });
    }
    text
}
