//! GitHub Copilot CLI. Its log says why a session has stopped, a shared file says whether it is still busy,
//! and the name of a lock gives its process.

mod calls;
mod events;
mod flags;
mod lock;
mod source;
mod workspace;

use std::path::{Path, PathBuf};

use crate::agent::{Agent, Root};
use crate::ids::SessionId;
use crate::panes::{Panes, title_names};
use crate::process::Processes;
use crate::source::Source;
use crate::whereabouts::{Sought, Whereabouts};

pub(super) const AGENT: Copilot = Copilot;

const SESSION_VARIABLE: &str = "COPILOT_AGENT_SESSION_ID";

pub(super) struct Copilot;

impl Agent for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn label(&self) -> &'static str {
        "Copilot"
    }

    fn root(&self) -> Root {
        Root { in_home: ".copilot", variable: "COPILOT_HOME", in_variable: None }
    }

    fn source(&self, root: &Path, _: &[PathBuf]) -> Box<dyn Source> {
        Box::new(source::Sessions::new(root))
    }

    fn resume_arguments(&self, id: &SessionId) -> Vec<String> {
        vec![format!("--resume={id}")]
    }

    /// One process can hold several sessions, and only its title tells which of them is in front.
    fn locate(&self, sought: &Sought, processes: &dyn Processes, panes: &dyn Panes) -> Whereabouts {
        let shows_another = |&pid| {
            let title = panes.title(pid).unwrap_or_default();
            let shown = title.trim_end().strip_suffix(" - GitHub Copilot");
            shown.zip(sought.title).is_some_and(|(shown, name)| !title_names(shown, name))
        };
        match sought.by_its_owner_or_its_resumer(self.name(), processes) {
            Whereabouts::In(pids) if pids.iter().all(shows_another) => Whereabouts::Likely(pids),
            found => found,
        }
    }

    fn nesting_variables(&self) -> &'static [&'static str] {
        &["COPILOT_CLI", SESSION_VARIABLE]
    }
}
