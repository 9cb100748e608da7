//! Which part of a final answer tells the user most.

use super::{LINE_CHARS, one_line};

/// How the sentences begin that close an answer and say nothing about it.
const PLEASANTRIES: &[&str] = &[
    "let me know",
    "just let me know",
    "please let me know",
    "feel free",
    "hope this helps",
    "hope that helps",
    "i hope this helps",
    "happy to help",
    "is there anything else",
    "anything else",
];

/// The last sentences that fit in a line. None if the answer ends in a list, a table, code or a pleasantry.
pub(super) fn conclusion(answer: &str) -> Option<String> {
    let whole = prose(answer);
    if fits(&whole) {
        return Some(whole).filter(|whole| !whole.is_empty());
    }
    let last_line = answer.lines().next_back()?;
    if is_layout(last_line) && !last_line.ends_with('?') {
        return None;
    }
    let above = answer.lines().rev().skip(1).take_while(|line| !line.trim().is_empty() && !is_layout(line));
    let lines: Vec<_> = answer.lines().collect();
    let paragraph = prose(&lines[lines.len() - 1 - above.count()..].join("\n"));
    let sentences: Vec<_> = sentences(&paragraph).filter(|sentence| !is_pleasantry(sentence)).collect();
    let endings = (1..=sentences.len()).map(|count| sentences[sentences.len() - count..].join(" "));
    endings.take_while(|ending| fits(ending)).last().or_else(|| sentences.last().map(|last| tail(last)))
}

/// The answer from its start. One that is all code is given as it is.
pub(super) fn lead(answer: &str) -> String {
    let prose = prose(answer);
    if prose.is_empty() { unmarked(answer) } else { prose }
}

/// A line without the marks of a heading, a quotation, bold text or code.
pub(super) fn unmarked(line: &str) -> String {
    let line = line.trim_start();
    let mark = line.split_once(' ').filter(|(mark, _)| mark.chars().all(|c| matches!(c, '#' | '>')));
    mark.map_or(line, |(_, text)| text).replace("**", "").replace('`', "")
}

/// All but the blocks of code and the tables, in one line.
fn prose(text: &str) -> String {
    let mut is_code = false;
    let lines = text.lines().map(str::trim_start).filter(|line| {
        is_code ^= is_fence(line);
        !is_code && !is_fence(line) && !line.starts_with('|')
    });
    one_line(&lines.map(unmarked).collect::<Vec<_>>().join(" "))
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```")
}

fn is_layout(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(". ");
    is_numbered || is_fence(line) || ["- ", "* ", "|"].iter().any(|mark| line.starts_with(mark))
}

fn is_pleasantry(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase();
    let offers_a_choice = ["which", "whether"].iter().any(|word| sentence.contains(word));
    PLEASANTRIES.iter().any(|start| sentence.starts_with(start)) && !offers_a_choice
}

fn sentences(paragraph: &str) -> impl Iterator<Item = &str> {
    let mut before = ' ';
    paragraph.split(move |c| matches!((std::mem::replace(&mut before, c), c), ('.' | '?' | '!', ' ')))
}

fn fits(line: &str) -> bool {
    line.chars().count() <= LINE_CHARS
}

/// As much of the end of a long sentence as fits.
fn tail(sentence: &str) -> String {
    let start = sentence.char_indices().nth_back(LINE_CHARS - 2).map_or(0, |(index, _)| index);
    let tail = &sentence[start..];
    format!("…{}", tail.split_once(' ').map_or(tail, |(_, words)| words))
}
