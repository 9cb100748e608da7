//! Claude Code.

mod about;
mod answers;
mod asks;
mod calls;
mod desktop;
mod entrypoint;
mod history;
mod join;
mod prompts;
mod records;
mod registry;
mod screen;
mod sequel;
mod source;
mod teams;
mod whereabouts;

use std::path::{Path, PathBuf};

use crate::agent::{Agent, DesktopApp, Root};
use crate::details::Reason;
use crate::ids::SessionId;
use crate::panes::Panes;
use crate::process::Processes;
use crate::source::Source;
use crate::whereabouts::{Sought, Whereabouts};

pub(super) const AGENT: Claude = Claude;

pub(super) struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn label(&self) -> &'static str {
        "Claude"
    }

    fn root(&self) -> Root {
        Root { in_home: ".claude", variable: "CLAUDE_CONFIG_DIR", in_variable: None }
    }

    fn is_always_listed(&self) -> bool {
        true
    }

    fn source(&self, root: &Path, applications: &[PathBuf]) -> Box<dyn Source> {
        Box::new(source::Sessions::new(root, applications))
    }

    fn resume_arguments(&self, id: &SessionId) -> Vec<String> {
        vec!["--resume".to_owned(), id.to_string()]
    }

    fn locate(&self, sought: &Sought, processes: &dyn Processes, _: &dyn Panes) -> Whereabouts {
        whereabouts::locate(sought, processes)
    }

    fn nesting_variables(&self) -> &'static [&'static str] {
        &["CLAUDECODE"]
    }

    fn desktop_app(&self) -> Option<&'static DesktopApp> {
        Some(&DesktopApp {
            name: "Claude Desktop",
            bundle: "com.anthropic.claudefordesktop",
            scheme: "claude://",
            // The link that the app itself hands out. `code/continue` can be switched off, and then only
            // raises the app, and `resume` imports a copy.
            conversation: "claude.ai/epitaxy/",
            has_own_ids: true,
        })
    }

    fn editor_link(&self) -> Option<&'static str> {
        Some("anthropic.claude-code/open?session=")
    }
}

/// The tools that wait for the user whatever the permissions are.
fn reason_to_ask(tool: &str) -> Option<Reason> {
    match tool {
        "AskUserQuestion" => Some(Reason::Question),
        "ExitPlanMode" => Some(Reason::Plan),
        _ => None,
    }
}
