//! How an agent was started, for those that take the usual options.

use crate::process::Process;
use crate::source::World;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Manner {
    #[default]
    Terminal,
    /// An editor drives it through the Agent Client Protocol.
    Editor,
    Headless,
}

impl Manner {
    pub(super) fn of(process: &Process, world: &World) -> Manner {
        if process.has_argument(&["--acp", "--experimental-acp"]) {
            Manner::Editor
        } else if process.option("-p").or(process.option("--prompt")).is_some()
            || world.processes.is_redirected(process.pid)
        {
            Manner::Headless
        } else {
            Manner::Terminal
        }
    }
}
