use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Records that could not be used. A rising count is the sign that an agent has changed its format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub damaged: u64,
    pub unknown: BTreeMap<String, u64>,
    /// How often the agent's own word has differed from what was inferred, by the kind of difference.
    #[serde(default)]
    pub disagreements: BTreeMap<String, u64>,
}

impl Tally {
    pub(crate) fn add(&mut self, other: &Tally) {
        self.damaged += other.damaged;
        other.unknown.iter().for_each(|(kind, &count)| self.count_unknown(kind, count));
    }

    /// The names end up in public reports, so only a few are kept, and only if they look like names.
    pub(super) fn count_unknown(&mut self, kind: &str, count: u64) {
        let is_name =
            kind.len() <= 64 && kind.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b'-' | b'/'));
        let has_room = self.unknown.len() < 32 || self.unknown.contains_key(kind);
        let kind = if is_name && has_room && !kind.is_empty() { kind } else { "other" };
        *self.unknown.entry(kind.to_owned()).or_default() += count;
    }
}
