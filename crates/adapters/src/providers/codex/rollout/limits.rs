//! How near a thread is to its limits, and which one an error has hit.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::details::{Context, RateLimit, Reason};
use crate::errors::reason_for;
use crate::jsonl::Object;

/// The limit that every plan has. Some models have another of their own.
const USUAL_LIMIT: &str = "codex";
const MOST_LIMITS: usize = 8;

#[derive(Debug, Clone, Default)]
pub(super) struct Usage {
    pub(super) context: Option<Context>,
    /// The windows of each limit, by its id.
    limits: BTreeMap<String, Vec<RateLimit>>,
}

impl Usage {
    /// Takes a `token_count`, either half of which can be null.
    pub(super) fn note(&mut self, count: &Object) {
        let (info, limits) = (count.object("info"), count.object("rate_limits"));
        if let Some(tokens) = info.object("last_token_usage").get("total_tokens") {
            self.context = Some(Context { tokens, window: info.get("model_context_window") });
        }
        let limit = |window: &Object| {
            Some(RateLimit {
                used_percent: window.get("used_percent")?,
                window_minutes: window.get("window_minutes"),
                resets_at: window.get("resets_at").and_then(|seconds| Timestamp::from_second(seconds).ok()),
            })
        };
        let windows: Vec<_> =
            ["primary", "secondary"].iter().filter_map(|name| limit(&limits.object(name))).collect();
        let id = limits.string("limit_id").unwrap_or_else(|| USUAL_LIMIT.to_owned());
        if !windows.is_empty() && (self.limits.len() < MOST_LIMITS || self.limits.contains_key(&id)) {
            self.limits.insert(id, windows);
        }
    }

    pub(super) fn windows(&self) -> impl Iterator<Item = RateLimit> {
        self.limits.values().flatten().copied()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.windows().any(|window| window.used_percent >= 100.0)
    }
}

/// `codex_error_info` is a word, or an object whose one value has the HTTP status.
pub(super) fn reason_to_fail(error: &Object) -> Reason {
    let info = error.get::<serde_json::Value>("codex_error_info").unwrap_or_default();
    let status =
        info.as_object().and_then(|info| info.values().find_map(|inner| inner["http_status_code"].as_u64()));
    match info.as_str() {
        Some("usage_limit_exceeded" | "rate_limit_exceeded") => Reason::RateLimit,
        Some("unauthorized") => Reason::SignIn,
        _ => reason_for(status.and_then(|status| status.try_into().ok()), &error.word("message")),
    }
}
