use serde::Deserialize;
use tokio::process::Command;

use crate::system::children;

/// A command from the settings. Nothing from a session is ever put into it.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Written")]
pub struct CommandLine(Written);

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "expected a command: a string, or a list of strings")]
enum Written {
    /// For the system's shell.
    Script(String),
    /// A program and its arguments.
    Words(Vec<String>),
}

const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

impl TryFrom<Written> for CommandLine {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        match written {
            Written::Words(words) if words.is_empty() => Err("a command cannot be empty"),
            written => Ok(CommandLine(written)),
        }
    }
}

impl CommandLine {
    pub fn program(&self) -> &str {
        match &self.0 {
            Written::Script(_) => SHELL[0],
            Written::Words(words) => &words[0],
        }
    }

    /// The program and its arguments.
    pub fn words(&self) -> Vec<String> {
        match &self.0 {
            Written::Script(script) => [SHELL[0], SHELL[1], script].map(str::to_owned).into(),
            Written::Words(words) => words.clone(),
        }
    }

    /// It has no terminal, no input and no output. Start it with [`children::Leashed`].
    pub fn command(&self) -> Command {
        let mut command = Command::from(children::detached(self.program()));
        match &self.0 {
            // cmd does not understand the usual quoting of arguments. It takes off one outer pair of quotes.
            #[cfg(windows)]
            Written::Script(script) => command.arg(SHELL[1]).raw_arg(format!("\"{script}\"")),
            #[cfg(not(windows))]
            Written::Script(script) => command.args([SHELL[1], script]),
            Written::Words(words) => command.args(&words[1..]),
        };
        command.kill_on_drop(true);
        command
    }

    /// None of a script, whose shell resolves them.
    pub(super) fn words_to_resolve(&mut self) -> &mut [String] {
        match &mut self.0 {
            Written::Script(_) => &mut [],
            Written::Words(words) => words,
        }
    }
}
