//! How near a thread is to its limits, and which one an error has hit.

use jiff::Timestamp;

use crate::details::{Context, Details, RateLimit, Reason};
use crate::jsonl::Object;

/// Takes a `token_count`, either half of which can be null.
pub(super) fn note_usage(details: &mut Details, count: &Object) {
    let (info, limits) = (count.object("info"), count.object("rate_limits"));
    if let Some(tokens) = info.object("last_token_usage").get("total_tokens") {
        details.context = Some(Context { tokens, window: info.get("model_context_window") });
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
    if !windows.is_empty() {
        details.rate_limits = windows;
    }
}

/// `codex_error_info` is a word, or an object whose one value has the HTTP status.
pub(super) fn reason_to_fail(error: &Object) -> Reason {
    let info = error.get::<serde_json::Value>("codex_error_info").unwrap_or_default();
    let status =
        info.as_object().and_then(|info| info.values().find_map(|inner| inner["http_status_code"].as_u64()));
    match (info.as_str(), status) {
        (Some("usage_limit_exceeded" | "rate_limit_exceeded"), _) | (_, Some(429)) => Reason::RateLimit,
        (Some("unauthorized"), _) | (_, Some(401)) => Reason::SignIn,
        (_, Some(402)) => Reason::Billing,
        _ => Reason::Api,
    }
}
