//! Which process runs each chat. Folders and times decide, unless an argument or `/clear` tells.

use std::time::Duration;

use jiff::Timestamp;

use super::{AGENT, WORKER_VARIABLE};
use crate::agent::Agent;
use crate::ids::SessionId;
use crate::pairing::{Pairs, Trace, workers};
use crate::process::Process;
use crate::source::World;

/// From the start of the process to the stamp in the header, on a busy machine.
pub(super) const TIME_TO_LAUNCH: Duration = Duration::from_secs(15);
/// Set instead of the worker's variable in macOS's sandbox.
pub(super) const SANDBOX_VARIABLE: &str = "SANDBOX";

crate::text_id! {
    /// The first eight characters of a chat's id. They are in its file's name, even where its header is lost.
    Stub
}

/// A chat of a user's, as against a subagent's.
pub(super) struct Main<'a> {
    pub(super) trace: Trace<'a, Stub>,
    pub(super) id: SessionId,
    /// The id under which its process logs what is entered.
    pub(super) logged_under: SessionId,
}

pub(super) fn pair(pairs: &mut Pairs<Stub>, mut chats: Vec<Main>, world: &World) {
    // Resuming makes a second file for a moment.
    chats.sort_by(|a, b| (&a.trace.key, b.trace.used).cmp(&(&b.trace.key, a.trace.used)));
    chats.dedup_by(|older, newer| older.trace.key == newer.trace.key);
    let (traces, mut listed) = (Vec::from_iter(chats.iter().map(|chat| chat.trace.clone())), Vec::new());
    pairs.seek(&traces, world, || {
        listed = workers(AGENT.name(), &[WORKER_VARIABLE, SANDBOX_VARIABLE], &*world.processes)?;
        Some(listed.clone())
    });
    chats.sort_by_key(|chat| chat.trace.opened);
    for chat in &chats {
        if !pairs.is_open(&chat.trace) {
            continue;
        }
        let is_free =
            |process: &&Process| chats.iter().all(|it| pairs.pid(&it.trace.key) != Some(process.pid));
        let named = listed.iter().filter(is_free).find(|process| process.resumes(&chat.id));
        let before = |it: &&Main| it.logged_under == chat.logged_under && it.trace.opened < chat.trace.opened;
        let cleared = chats.iter().filter(before).find_map(|it| pairs.process(&it.trace.key));
        let ran_then = |process: &&Process| started(process, world) <= chat.trace.used;
        if let Some(process) = named.filter(ran_then).or(cleared).cloned() {
            pairs.settle(&chat.trace.key, process, world);
        }
    }
}

fn started(process: &Process, world: &World) -> Timestamp {
    world.now.wall.checked_sub(process.age).unwrap_or_default()
}
