//! What a Claude Code transcript says about its session, apart from the turns.

use super::entrypoint::Entrypoint;
use super::teams;
use crate::details::{Context, Details, title_from};
use crate::jsonl::Object;
use crate::source::is_at_least;

// The first versions that are known to write each of these.
const FIRST_WITH_ENTRYPOINT: [u32; 3] = [2, 1, 0];
pub(super) const FIRST_WITH_REGISTRY: [u32; 3] = [2, 1, 90];
pub(super) const FIRST_WITH_STOP_REASONS: [u32; 3] = [2, 1, 90];
pub(super) const FIRST_WITH_TURN_DURATION: [u32; 3] = [2, 1, 122];
pub(super) const FIRST_WITH_PENDING_COUNT: [u32; 3] = [2, 1, 156];
pub(super) const FIRST_WITH_SHELL_STATUS: [u32; 3] = [2, 1, 220];

#[derive(Debug, Clone, Default)]
pub(super) struct About {
    pub(super) entrypoint: Option<Entrypoint>,
    pub(super) custom_title: Option<String>,
    pub(super) generated_title: Option<String>,
    /// The team of which it is a member, but not the lead.
    pub(super) team: Option<String>,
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
        self.entrypoint == Some(Entrypoint::Terminal) && self.is_since(version)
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
        if record.text("agentName").is_some_and(|name| name != teams::LEAD) {
            self.team = record.string("teamName");
        }
    }

    /// The user has moved the session with `/cd`.
    pub(super) fn note_relocation(&mut self, record: &Object) {
        self.details.cwd = record.string("relocatedCwd").or(self.details.cwd.take());
    }

    pub(super) fn note_prompt(&mut self, text: &str) {
        if self.first_prompt.is_none() {
            self.first_prompt = title_from(own_words(text));
        }
    }

    pub(super) fn note_usage(&mut self, usage: &Object) {
        let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let tokens = counts.iter().filter_map(|count| usage.get::<u64>(count)).fold(0, u64::saturating_add);
        self.note_tokens(tokens);
    }

    pub(super) fn note_tokens(&mut self, tokens: u64) {
        if tokens > 0 {
            self.details.context = Some(Context { tokens, window: None });
        }
    }

    pub(super) fn is_since(&self, version: [u32; 3]) -> bool {
        self.is_at_least(version) == Some(true)
    }

    pub(super) fn is_before(&self, version: [u32; 3]) -> bool {
        self.is_at_least(version) == Some(false)
    }

    fn is_at_least(&self, version: [u32; 3]) -> Option<bool> {
        is_at_least(self.details.version.as_deref(), version)
    }
}

/// A prompt without what the CLI or an editor has put before it.
fn own_words(prompt: &str) -> &str {
    let mut text = prompt.trim_start();
    while let Some((_, rest)) = text.strip_prefix("<ide_").and_then(|tagged| tagged.split_once("</ide_")) {
        text = rest.split_once('>').map_or("", |(_, rest)| rest.trim_start());
    }
    if let Some(plan) = text.strip_prefix("Implement the following plan:") {
        return plan.trim_start_matches(|c: char| c == '#' || c.is_whitespace());
    }
    let command = text.split_once("<command-name>").and_then(|(_, rest)| rest.split_once('<'));
    match command {
        Some((name, _)) if text.starts_with("<command-") => name,
        // The output of a command such as `/goal` can open a turn.
        _ if text.starts_with("<local-command-") || text.starts_with("<bash-") => "",
        _ => text,
    }
}
