use std::process::Stdio;

use serde::Deserialize;
use tokio::process::Command;

/// A command from the settings: one string for the system's shell, or a list that is run as it is.
/// Nothing from a session is ever put into it.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Written")]
pub struct CommandLine {
    program: String,
    arguments: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a command: a string, or a list of strings")]
enum Written {
    Shell(String),
    Words(Vec<String>),
}

const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

impl TryFrom<Written> for CommandLine {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let words = match written {
            Written::Shell(script) => vec![SHELL[0].into(), SHELL[1].into(), script],
            Written::Words(words) => words,
        };
        let (program, arguments) = words.split_first().ok_or("a command cannot be empty")?;
        Ok(CommandLine { program: program.clone(), arguments: arguments.to_vec() })
    }
}

impl CommandLine {
    pub fn command(&self) -> Command {
        let mut command = Command::from(crate::system::console::background_command(&self.program));
        match &self.arguments[..] {
            // cmd does not understand the usual quoting of arguments. It takes off one outer pair of quotes.
            #[cfg(windows)]
            [switch, script] if [&self.program, switch] == SHELL => {
                command.arg(switch).raw_arg(format!("\"{script}\""))
            }
            arguments => command.args(arguments),
        };
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
        command
    }
}
