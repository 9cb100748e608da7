//! Pi. It leaves one transcript for each session, and nothing that names its process.

mod entries;
mod source;

use std::path::{Path, PathBuf};

use crate::agent::{Agent, Root};
use crate::ids::SessionId;
use crate::source::Source;

pub(super) const AGENT: Pi = Pi;

pub(super) struct Pi;

impl Agent for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn label(&self) -> &'static str {
        "Pi"
    }

    fn root(&self) -> Root {
        Root { in_home: ".pi/agent", variable: "PI_CODING_AGENT_DIR", in_variable: None }
    }

    fn source(&self, root: &Path, _: &[PathBuf]) -> Box<dyn Source> {
        Box::new(source::Sessions::new(root))
    }

    fn resume_arguments(&self, id: &SessionId) -> Vec<String> {
        vec!["--session".to_owned(), id.to_string()]
    }

    fn nesting_variables(&self) -> &'static [&'static str] {
        &["PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE"]
    }
}
