//! Gemini CLI. Its chats tell of turns, but neither which process writes them nor whether a call waits.

mod calls;
mod chat;
mod inputs;
mod owners;
mod projects;
mod prompts;
mod screen;
mod source;

use std::path::{Path, PathBuf};

use crate::agent::{Agent, Root};
use crate::ids::SessionId;
use crate::panes::Panes;
use crate::process::Processes;
use crate::source::Source;
use crate::whereabouts::{Sought, Whereabouts};

pub(super) const AGENT: Gemini = Gemini;

/// Set for the process that does the work, by the launcher that starts it.
const WORKER_VARIABLE: &str = "GEMINI_CLI_NO_RELAUNCH";
/// Set for the commands that it runs.
const COMMAND_VARIABLE: &str = "GEMINI_CLI";

pub(super) struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn label(&self) -> &'static str {
        "Gemini"
    }

    fn root(&self) -> Root {
        Root { in_home: ".gemini", variable: "GEMINI_CLI_HOME", in_variable: Some(".gemini") }
    }

    fn source(&self, root: &Path, _: &[PathBuf]) -> Box<dyn Source> {
        Box::new(source::Chats::new(root))
    }

    fn resume_arguments(&self, id: &SessionId) -> Vec<String> {
        vec!["--resume".to_owned(), id.to_string()]
    }

    fn locate(&self, sought: &Sought, processes: &dyn Processes, _: &dyn Panes) -> Whereabouts {
        sought.by_its_owner_or_its_resumer(self.name(), processes)
    }

    fn nesting_variables(&self) -> &'static [&'static str] {
        &[COMMAND_VARIABLE, WORKER_VARIABLE]
    }
}
