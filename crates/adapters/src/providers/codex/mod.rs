//! Codex. Its daemon knows more than its files do, but connecting to that changes the user's sessions.

mod locks;
mod names;
mod prompts;
mod rollout;
mod source;
mod terminals;

use std::path::{Path, PathBuf};

use crate::agent::{Agent, DesktopApp, Root};
use crate::ids::SessionId;
use crate::panes::Panes;
use crate::process::Processes;
use crate::source::Source;
use crate::whereabouts::{Sought, Whereabouts};

pub(super) const AGENT: Codex = Codex;

pub(super) struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        terminals::PROGRAM
    }

    fn label(&self) -> &'static str {
        "Codex"
    }

    fn root(&self) -> Root {
        Root { in_home: ".codex", variable: "CODEX_HOME", in_variable: None }
    }

    fn is_always_listed(&self) -> bool {
        true
    }

    fn source(&self, root: &Path, _: &[PathBuf]) -> Box<dyn Source> {
        Box::new(source::Threads::new(root))
    }

    fn resume_arguments(&self, id: &SessionId) -> Vec<String> {
        vec!["resume".to_owned(), id.to_string()]
    }

    fn locate(&self, sought: &Sought, processes: &dyn Processes, panes: &dyn Panes) -> Whereabouts {
        terminals::locate(sought, processes, panes)
    }

    fn desktop_app(&self) -> Option<&'static DesktopApp> {
        Some(&DesktopApp {
            name: "the Codex app",
            bundle: "com.openai.codex",
            scheme: "codex://",
            conversation: "threads/",
            has_own_ids: false,
        })
    }

    fn editor_link(&self) -> Option<&'static str> {
        Some("openai.chatgpt/local/")
    }
}
