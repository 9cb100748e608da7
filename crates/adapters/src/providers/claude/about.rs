//! What a Claude Code transcript says about its session, apart from the turns.

use super::entrypoint::Entrypoint;
use crate::details::{Context, Details, title_from};
use crate::jsonl::Object;
use crate::source::is_at_least;

// The first versions that are known to write each of these.
const FIRST_WITH_ENTRYPOINT: [u32; 3] = [2, 1, 0];
pub(super) const FIRST_WITH_REGISTRY: [u32; 3] = [2, 1, 90];
pub(super) const FIRST_WITH_TURN_DURATION: [u32; 3] = [2, 1, 122];
pub(super) const FIRST_WITH_PENDING_COUNT: [u32; 3] = [2, 1, 156];
pub(super) const FIRST_WITH_SHELL_STATUS: [u32; 3] = [2, 1, 220];

#[derive(Debug, Clone, Default)]
pub(super) struct About {
    pub(super) entrypoint: Option<Entrypoint>,
    pub(super) custom_title: Option<String>,
    pub(super) generated_title: Option<String>,
    first_prompt: Option<String>,
    details: Details,
    /// The file begins with a queued prompt.
    starts_queued: bool,
}

impl About {
    pub(super) fn details(&self) -> Details {
        let title =
            self.custom_title.as_ref().or(self.generated_title.as_ref()).or(self.first_prompt.as_ref());
        Details { title: title.cloned(), ..self.details.clone() }
    }

    pub(super) fn is_terminal_since(&self, version: [u32; 3]) -> bool {
        self.entrypoint == Some(Entrypoint::Terminal) && self.is_at_least(version) == Some(true)
    }

    /// Before entrypoints were recorded, this start was the only sign of a `-p` run.
    pub(super) fn is_old_print_run(&self) -> bool {
        self.starts_queued && self.is_before(FIRST_WITH_ENTRYPOINT)
    }

    pub(super) fn note_queueing(&mut self) {
        self.starts_queued |= self.details.version.is_none();
    }

    pub(super) fn note_surroundings(&mut self, record: &Object) {
        // The first folder is the project. Later ones follow the agent's `cd`.
        self.details.cwd = self.details.cwd.take().or_else(|| record.string("cwd"));
        self.details.branch = record.string("gitBranch").or(self.details.branch.take());
        self.details.version = record.string("version").or(self.details.version.take());
        self.entrypoint = Entrypoint::of(record).or(self.entrypoint);
    }

    pub(super) fn note_prompt(&mut self, text: &str) {
        if self.first_prompt.is_none() {
            let command = text.split_once("<command-name>").and_then(|(_, rest)| rest.split_once('<'));
            let command = command.filter(|_| text.starts_with("<command-")).map(|(name, _)| name);
            self.first_prompt = title_from(command.unwrap_or(text));
        }
    }

    pub(super) fn note_usage(&mut self, usage: &Object) {
        let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let tokens = counts.iter().filter_map(|count| usage.get::<u64>(count)).fold(0, u64::saturating_add);
        if tokens > 0 {
            self.details.context = Some(Context { tokens, window: None });
        }
    }

    pub(super) fn is_before(&self, version: [u32; 3]) -> bool {
        self.is_at_least(version) == Some(false)
    }

    fn is_at_least(&self, version: [u32; 3]) -> Option<bool> {
        is_at_least(self.details.version.as_deref(), version)
    }
}
