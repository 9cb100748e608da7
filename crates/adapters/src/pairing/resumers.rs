//! A session that is resumed can write nothing until its next prompt. Only its process's arguments tell.

use crate::ids::SessionId;
use crate::process::{Process, Processes};
use crate::whereabouts::{Sought, Whereabouts};

impl Process {
    pub(crate) fn resumes(&self, id: &SessionId) -> bool {
        ["--resume", "-r", "--session-id"].iter().any(|option| self.option(option) == Some(id.as_str()))
    }
}

impl Sought<'_> {
    /// A process that was started to resume the session may have left it since, so it is only likely.
    pub(crate) fn by_its_owner_or_its_resumer(
        &self,
        program: &str,
        processes: &dyn Processes,
    ) -> Whereabouts {
        let by_owner = self.by_its_owner(processes);
        if matches!(by_owner, Whereabouts::In(_)) {
            return by_owner;
        }
        let resumers =
            workers(program, &[], processes).into_iter().flatten().filter(|it| it.resumes(self.id));
        let pids: Vec<_> = resumers.map(|process| process.pid).collect();
        if pids.is_empty() { by_owner } else { Whereabouts::Likely(pids) }
    }
}

/// The processes that run `program`, without the launchers that only wait for one of them.
pub(crate) fn workers(program: &str, variables: &[&str], processes: &dyn Processes) -> Option<Vec<Process>> {
    let all = processes.running(program, variables)?;
    let is_launcher = |process: &Process| all.iter().any(|child| child.parent == Some(process.pid));
    Some(all.iter().filter(|process| !is_launcher(process)).cloned().collect())
}
