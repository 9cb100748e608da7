//! What `yourturn tmux` adds to a tmux server. It adds only what is missing, so it is safe to repeat.

use aggregator::State;
use anyhow::{Context, Result};

use super::marks::{self, LONG, MARK, SHORT, WANTED};
use crate::terminals::machine::{self, Facts, Step};
use crate::terminals::tmux::Server;

const PICK_KEY: &str = "A";
const NEXT_KEY: &str = "a";
/// Begins the note of each key that is ours.
const NOTE: &str = "yourturn:";
/// A narrower client gets the short segment, which leaves room for its windows.
const WIDE: usize = 140;
/// What the status line may grow by.
const SEGMENT_WIDTH: usize = 80;
const OUR_LENGTH: &str = "@yourturn-length";
const WINDOW_FORMATS: [&str; 2] = ["window-status-format", "window-status-current-format"];
const SYMBOLS: [(State, &str); 5] = [
    (State::NeedsInput, "?"),
    (State::Failed, "✗"),
    (State::YourTurn, "✓"),
    (State::Stalled, "~"),
    (State::Working, "•"),
];

/// The part of a server's configuration that set-up depends on.
#[derive(Debug, Clone, Default)]
pub struct Config {
    pub left: String,
    pub right: String,
    pub right_length: usize,
    /// What an earlier set-up made of that.
    pub our_length: usize,
    /// In the order of [`WINDOW_FORMATS`].
    pub window_formats: [String; 2],
    /// Each key after the prefix, with its note or else its command.
    pub keys: String,
}

pub struct Changes {
    pub commands: Vec<Vec<String>>,
    /// A sentence on each key.
    pub report: Vec<String>,
}

/// `program` is the path of `yourturn`. Returns a sentence on each key.
pub fn apply(facts: &dyn Facts, server: &Server, program: &str) -> Result<Vec<String>> {
    let config = Config::read(facts, server).context("tmux does not answer, or is older than 3.2")?;
    let Changes { commands, report } = config.changes(server, program)?;
    machine::perform(&Step::Run(server.call(&commands)))?;
    Ok(report)
}

impl Config {
    fn read(facts: &dyn Facts, server: &Server) -> Option<Config> {
        let option =
            |name| Some(server.ask(facts, &[&["show-options", "-gv", name]])?.strip_suffix('\n')?.to_owned());
        Some(Config {
            left: option("status-left")?,
            right: option("status-right")?,
            right_length: option("status-right-length")?.parse().ok()?,
            our_length: option(OUR_LENGTH).and_then(|it| it.parse().ok()).unwrap_or_default(),
            window_formats: [option(WINDOW_FORMATS[0])?, option(WINDOW_FORMATS[1])?],
            // It fails when nothing at all is bound.
            keys: server.ask(facts, &[&["list-keys", "-aN", "-P", "", "-T", "prefix"]]).unwrap_or_default(),
        })
    }

    pub fn changes(&self, server: &Server, program: &str) -> Result<Changes> {
        let mut changes = Changes { commands: Vec::new(), report: Vec::new() };
        // Without focus events, a user who has switched to another app would seem to be in the pane.
        changes.add(&["set-option", "-s", "focus-events", "on"]);
        changes.add(&["set-option", "-g", WANTED, "1"]);

        // The user may have placed it already, or have a bar of `yourturn watch`.
        if ![&self.left, &self.right]
            .iter()
            .any(|side| side.contains(MARK) || side.contains("yourturn watch"))
        {
            let segment = format!("#{{?#{{e|<:#{{client_width}},{WIDE}}},#{{{SHORT}}},#{{{LONG}}}}}");
            changes.add(&["set-option", "-g", "status-right", &(segment + &self.right)]);
            let length = self.right_length + SEGMENT_WIDTH;
            // Zero means no limit. A reloaded configuration may have reset the text alone.
            if self.right_length != 0 && self.right_length != self.our_length {
                changes.add(&["set-option", "-g", OUR_LENGTH, &length.to_string()]);
                changes.add(&["set-option", "-g", "status-right-length", &length.to_string()]);
            }
        }
        for (option, format) in WINDOW_FORMATS.iter().zip(&self.window_formats) {
            if !format.contains(MARK) {
                changes.add(&["set-option", "-gw", option, &(format.clone() + &symbol())]);
            }
        }

        let program = shlex::try_quote(program)?;
        let pick = ["display-popup", "-EE", "-w", "90%", "-h", "80%", &format!("{program} pick")];
        changes.bind(&self.keys, PICK_KEY, "lists the sessions", &pick);
        // What went wrong passes through an option, because tmux would run a `#(…)` in a message.
        let tmux = server.call(&[["set-option", "-g", "@yourturn-said"]]);
        let next = format!(
            r#"said=$({program} open 2>&1) || {tmux} "$said" \; display-message '#{{@yourturn-said}}'"#
        );
        changes.bind(
            &self.keys,
            NEXT_KEY,
            "goes to the next session",
            &["run-shell", "-b", &next.replace('#', "##")],
        );
        Ok(changes)
    }
}

impl Changes {
    fn add(&mut self, words: &[&str]) {
        self.commands.push(words.iter().map(|&word| word.to_owned()).collect());
    }

    fn bind(&mut self, keys: &str, key: &str, purpose: &str, command: &[&str]) {
        let bound =
            keys.lines().filter_map(|line| line.trim_start().split_once(' ')).find(|(it, _)| *it == key);
        if bound.is_some_and(|(_, note)| !note.trim_start().starts_with(NOTE)) {
            return self.report.push(format!("The prefix and `{key}` is taken, so no key {purpose}."));
        }
        self.add(&[&["bind-key", "-N", &format!("{NOTE} {purpose}"), key], command].concat());
        self.report.push(format!("The prefix and `{key}` {purpose}."));
    }
}

/// A format that shows a window's mark.
fn symbol() -> String {
    let one = |(state, symbol): &(State, &str)| {
        let shown =
            marks::colours(*state).map_or((*symbol).to_owned(), |it| format!("{it}{symbol}#[default]"));
        format!("#{{?#{{==:#{{{MARK}}},{state}}},{shown},}}")
    };
    SYMBOLS.iter().map(one).collect()
}
