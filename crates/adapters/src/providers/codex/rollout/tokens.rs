//! Cuts JavaScript or JSON into tokens, so that what stands in a string or a comment is never taken for code.

use std::iter::{self, Peekable};
use std::str::Chars;

#[derive(Debug, PartialEq)]
pub(super) enum Token {
    Word(String),
    Text(String),
    /// A string with `${…}` in it, whose value only the running script knows.
    Template(String),
    Sign(char),
}

pub(super) fn tokens(source: &str) -> Vec<Token> {
    let (mut chars, mut tokens) = (source.chars().peekable(), Vec::new());
    let is_word = |c: &char| c.is_alphanumeric() || *c == '_';
    while let Some(c) = chars.next() {
        match (c, chars.peek()) {
            ('"' | '\'' | '`', _) => {
                let text = literal(&mut chars, c);
                tokens.push(if c == '`' && text.contains("${") {
                    Token::Template(text)
                } else {
                    Token::Text(text)
                });
            }
            ('/', Some('/')) => drop(chars.find(|&c| c == '\n')),
            ('/', Some('*')) => while chars.any(|c| c == '*') && chars.next_if_eq(&'/').is_none() {},
            _ if is_word(&c) => {
                tokens.push(Token::Word(
                    iter::once(c).chain(iter::from_fn(|| chars.next_if(is_word))).collect(),
                ));
            }
            _ if c.is_whitespace() => {}
            _ => tokens.push(Token::Sign(c)),
        }
    }
    tokens
}

/// The values that stand alone after `name:`, and so are not part of a longer expression.
pub(super) fn properties<'a>(tokens: &'a [Token], name: &str) -> impl Iterator<Item = &'a Token> {
    tokens.array_windows().filter_map(move |window| match window {
        [Token::Word(key) | Token::Text(key), Token::Sign(':'), value, Token::Sign(',' | '}')]
            if key == name =>
        {
            Some(value)
        }
        _ => None,
    })
}

/// What stands between the bracket with which `tokens` begin and the one that closes it.
pub(super) fn bracketed(tokens: &[Token]) -> &[Token] {
    let mut depth = 0;
    let closes = |token: &Token| {
        match token {
            Token::Sign('(') => depth += 1,
            Token::Sign(')') => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    tokens.get(1..tokens.iter().position(closes).unwrap_or(tokens.len())).unwrap_or_default()
}

impl Token {
    pub(super) fn is_one_of(&self, words: &[&str]) -> bool {
        matches!(self, Token::Word(word) if words.contains(&word.as_str()))
    }
}

fn literal(chars: &mut Peekable<Chars>, quote: char) -> String {
    let mut text = String::new();
    while let Some(c) = chars.next().filter(|&c| c != quote) {
        text.extend(if c == '\\' { escaped(chars) } else { Some(c) });
    }
    text
}

fn escaped(chars: &mut Peekable<Chars>) -> Option<char> {
    let digits = match chars.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'u' => 4,
        'x' => 2,
        c => return Some(c),
    };
    let hex: String = iter::from_fn(|| chars.next_if(char::is_ascii_hexdigit)).take(digits).collect();
    Some(u32::from_str_radix(&hex, 16).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER))
}
