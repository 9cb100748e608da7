//! OpenCode, whose versions 1 and 2 keep all sessions in one SQLite database, in different tables.

mod log;
mod message;
mod runs;
mod service;
mod session;
mod source;
mod store;
#[cfg(test)]
mod tests;
mod v1;
mod v2;
mod whereabouts;

use std::path::{Path, PathBuf};

use crate::agent::{Agent, Root};
use crate::ids::SessionId;
use crate::panes::Panes;
use crate::process::{Process, Processes};
use crate::source::Source;
use crate::whereabouts::{Sought, Whereabouts};

pub(super) const AGENT: OpenCode = OpenCode;

pub(super) struct OpenCode;

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn label(&self) -> &'static str {
        "OpenCode"
    }

    /// The same on macOS and Windows.
    fn root(&self) -> Root {
        Root { in_home: ".local/share/opencode", variable: "XDG_DATA_HOME", in_variable: Some("opencode") }
    }

    fn source(&self, root: &Path, _: &[PathBuf]) -> Box<dyn Source> {
        Box::new(source::Sessions::new(root))
    }

    fn resume_arguments(&self, id: &SessionId) -> Vec<String> {
        vec!["--session".to_owned(), id.to_string()]
    }

    fn locate(&self, sought: &Sought, processes: &dyn Processes, panes: &dyn Panes) -> Whereabouts {
        whereabouts::locate(sought, processes, panes)
    }
}

/// OpenCode's processes, without the scripts that only launch one. None if they cannot be listed.
fn running(processes: &dyn Processes) -> Option<Vec<Process>> {
    let all = processes.running(AGENT.name(), &[])?;
    let is_launcher = |process: &Process| {
        let arguments = |process: &Process, skipped| process.arguments.get(skipped..).map(<[_]>::to_vec);
        all.iter()
            .any(|child| child.parent == Some(process.pid) && arguments(child, 1) == arguments(process, 2))
    };
    Some(all.iter().filter(|process| !is_launcher(process)).cloned().collect())
}

fn is_server(process: &Process) -> bool {
    process.has_argument(&["serve", "web"])
}

fn is_headless(process: &Process) -> bool {
    process.has_argument(&["run"])
}
