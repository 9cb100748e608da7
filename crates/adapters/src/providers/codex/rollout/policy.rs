//! When Codex asks the user, as the rollout has stated it so far.

use crate::jsonl::Object;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Policy {
    pub(crate) asks: Asks,
    /// Commands reach the network through Codex's proxy, which can ask about a host at any moment.
    pub(crate) has_proxy: bool,
    /// It offers to run a command again without the sandbox, if the sandbox has stopped it at once.
    pub(crate) offers_retry: bool,
}

/// For which commands and patches it asks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Asks {
    /// Or it asks an automatic reviewer.
    Never,
    #[default]
    Sometimes,
    Always,
}

impl Policy {
    /// Takes a `turn_context` or a `thread_settings`.
    pub(super) fn read_settings(&mut self, settings: &Object) {
        self.asks = match &*settings.word("approval_policy") {
            _ if settings.text("approvals_reviewer").is_some_and(|reviewer| reviewer != "user") => {
                Asks::Never
            }
            "never" => Asks::Never,
            "untrusted" => Asks::Always,
            _ => Asks::Sometimes,
        };
        self.offers_retry = settings.word("approval_policy") != "on-request";
    }

    /// A later `world_state` holds only what has changed.
    pub(super) fn read_world_state(&mut self, state: &Object) {
        self.has_proxy |= state.object("environments").has("network");
    }
}
