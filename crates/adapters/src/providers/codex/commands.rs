//! Tells a request that waits for the user from one whose command has started.

use std::time::Duration;

use super::approvals::Process;
use super::rollout::Rollout;
use crate::source::World;
use crate::transcript::Transcript;

/// A process's start is known only in ticks of the kernel's clock.
const START_PRECISION: Duration = Duration::from_millis(50);

/// Each command that started after a request accounts for one request, the oldest first.
pub(super) fn look_for_commands(transcript: &mut Transcript<Rollout>, world: &World) {
    let owner = transcript.owner.pid();
    let Rollout { id, requests, .. } = transcript.summary_mut();
    if !requests.iter().any(|request| request.awaits_process()) {
        return;
    }
    let commands = owner.and_then(|pid| world.processes.commands(pid, "CODEX_THREAD_ID", id.as_str()));
    let mut accounted_for = 0;
    for request in requests {
        if request.awaits_process() {
            let waited = world.now.steady.since(world.now.place(request.since())) + START_PRECISION;
            request.process = match &commands {
                None => Process::Unknown,
                Some(commands) if commands.iter().filter(|command| command.age <= waited).count() > accounted_for => {
                    Process::Started
                }
                Some(_) => Process::NotStarted,
            };
        }
        accounted_for += usize::from(request.process == Process::Started);
    }
}
