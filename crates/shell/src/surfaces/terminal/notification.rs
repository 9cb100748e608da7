//! An alert as the bytes that make a terminal show a notification on its own desktop.

use std::hash::Hasher;

use aggregator::Key;
use strum::Display;

use crate::inbox::Card;
use crate::inbox::text::{cut, plain};
use crate::storage::settings::TerminalNotify;

/// A write can land in the middle of another program's output, so it is kept short.
const TITLE_WIDTH: usize = 100;
const BODY_WIDTH: usize = 200;
const BELL: &str = "\x07";

/// Only one sequence is sent, because a terminal that knows several would show each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
pub enum Dialect {
    #[strum(to_string = "OSC 9")]
    Osc9,
    #[strum(to_string = "OSC 99")]
    Osc99,
    #[strum(to_string = "OSC 777")]
    Osc777,
    /// For a terminal that is not known. Whichever does not know OSC 777 ignores it.
    #[strum(to_string = "OSC 777 and the bell")]
    Guess,
    #[strum(to_string = "the bell")]
    Bell,
}

impl Dialect {
    /// `names` are what a terminal goes by, the surest first. `None` if notifications are off.
    pub fn choose<'a>(setting: TerminalNotify, names: impl IntoIterator<Item = &'a str>) -> Option<Dialect> {
        Some(match setting {
            TerminalNotify::Auto => names.into_iter().find_map(Dialect::of).unwrap_or(Dialect::Guess),
            TerminalNotify::Osc9 => Dialect::Osc9,
            TerminalNotify::Osc99 => Dialect::Osc99,
            TerminalNotify::Osc777 => Dialect::Osc777,
            TerminalNotify::Bell => Dialect::Bell,
            TerminalNotify::Off => return None,
        })
    }

    fn of(name: &str) -> Option<Dialect> {
        let name = name.to_lowercase();
        let is = |any: &[&str]| any.iter().any(|start| name.trim_start_matches("xterm-").starts_with(start));
        let foot_1 =
            name.strip_prefix("foot(1.").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        Some(match foot_1 {
            Some(..18) => Dialect::Osc777,
            _ if is(&["kitty", "foot"]) => Dialect::Osc99,
            _ if is(&["iterm"]) => Dialect::Osc9,
            _ if is(&["ghostty", "wezterm", "konsole"]) => Dialect::Osc777,
            _ if is(&["tmux", "screen"]) => Dialect::Bell,
            _ => return None,
        })
    }

    pub fn show(self, card: &Card) -> String {
        // The headline is ours and comes first, since OSC 9 takes a leading number for a command.
        let title = [Some(&*card.headline), card.label.as_deref()].into_iter().flatten().collect::<Vec<_>>();
        let title = harmless(&title.join(" · "), TITLE_WIDTH).replace(';', ",");
        let body = harmless(card.text().unwrap_or_default(), BODY_WIDTH);
        match self {
            Dialect::Osc9 if body.is_empty() => osc(&format!("9;{title}")),
            Dialect::Osc9 => osc(&format!("9;{title}: {body}")),
            Dialect::Osc99 => {
                let id = id(&card.key);
                osc(&format!("99;i={id}:d=0;{title}")) + &osc(&format!("99;i={id}:p=body;{body}"))
            }
            Dialect::Osc777 => osc(&format!("777;notify;{title};{body}")),
            Dialect::Guess => Dialect::Osc777.show(card) + BELL,
            Dialect::Bell => BELL.to_owned(),
        }
    }

    /// `None` where a notification cannot be taken back.
    pub fn close(self, key: &Key) -> Option<String> {
        (self == Dialect::Osc99).then(|| osc(&format!("99;i={}:p=close;", id(key))))
    }
}

/// Some terminals hand the text on as markup and some escape it, so a tag can only be broken, not escaped.
fn harmless(text: &str, width: usize) -> String {
    let text = cut(&plain(text), width).into_owned();
    if text.contains('>') { text.replace('<', "‹") } else { text }
}

fn osc(content: &str) -> String {
    format!("\x1b]{content}\x1b\\")
}

/// A key can hold characters that an id cannot.
fn id(key: &Key) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(key.as_str().as_bytes());
    format!("yourturn-{:x}", hasher.finish())
}
