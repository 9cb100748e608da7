//! Whose conversation a rollout is, from its first `session_meta` and from who started the latest turn.

use uuid::Uuid;

use crate::details::Client;
use crate::evidence::Role;
use crate::ids::SessionId;
use crate::jsonl::Object;

const UUID_LENGTH: usize = 36;
/// Parts of the names of clients that no person types into. `claude` is an agent that delegates to Codex.
const UNATTENDED_CLIENTS: &[&str] = &["exec", "probe", "bridge", "sdk", "claude"];

pub(super) fn role(meta: &Object) -> Role {
    let (source, originator) = (meta.object("source"), meta.word("originator").to_lowercase());
    let parent = meta.get("parent_thread_id").filter(|parent: &SessionId| !parent.as_str().is_empty());
    let parent = parent.or_else(|| source.object("subagent").object("thread_spawn").get("parent_thread_id"));
    let thread_source = meta.word("thread_source");
    if parent.is_some() || source.has("subagent") || matches!(&*thread_source, "subagent" | "guardian_review")
    {
        Role::Subagent { parent }
    } else if UNATTENDED_CLIENTS.iter().any(|word| originator.contains(word))
        || matches!(&*meta.word("source"), "exec" | "mcp")
        || matches!(&*thread_source, "automation" | "memory_consolidation")
        || source.has("internal")
    {
        Role::Automation
    } else {
        Role::Conversation
    }
}

/// A thread can change hands, as when the user resumes a headless run. Takes a `task_started`.
pub(super) fn role_in_turn(role: &Role, start: &Object) -> Role {
    match (role, &*start.object("turn_attribution").word("turn_trigger")) {
        (Role::Automation, "user") => Role::Conversation,
        (Role::Conversation, "exec") => Role::Automation,
        _ => role.clone(),
    }
}

/// Whether the turn was copied from another agent's history. Takes a record that opens or closes it.
pub(super) fn is_imported(event: &Object) -> bool {
    event.word("turn_id").starts_with("external-import-")
}

pub(super) fn client(meta: &Object) -> Client {
    match &*meta.word("originator") {
        "codex-tui" | "codex_cli_rs" => Client::Terminal,
        name if name.starts_with("Codex ") => Client::Desktop,
        _ if meta.word("source") == "vscode" => Client::Editor,
        _ => Client::Terminal,
    }
}

/// The thread in `rollout-<time>-<thread id>[_<rollout id>].jsonl`.
pub(crate) fn thread_of_file(name: &str) -> Option<&str> {
    let stem = name.strip_prefix("rollout-")?.strip_suffix(".jsonl")?.split('_').next()?;
    stem.get(stem.len().saturating_sub(UUID_LENGTH)..)
}

/// When an id was made, in Unix milliseconds. Thread and turn ids are UUIDv7, which begin with that.
pub(crate) fn born(id: &str) -> Option<u64> {
    let uuid = Uuid::try_parse(id).ok().filter(|uuid| uuid.get_version_num() == 7)?;
    Some(uuid.as_u64_pair().0 >> 16)
}
