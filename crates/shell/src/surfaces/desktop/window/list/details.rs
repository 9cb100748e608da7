//! What the list says of the selected session, beyond its row.

use adapters::{Context, RateLimit};
use jiff::Timestamp;

use crate::inbox::Row;

/// "Claude", "Fix the login form", "fix/login", "35% of its context", "5h limit 42%".
pub fn of(row: &Row, now: Timestamp) -> Vec<String> {
    let session = &row.session;
    let limits = session.rate_limits.iter().filter(|limit| limit.resets_at.is_none_or(|reset| reset > now));
    let names = [Some(session.provider.label().to_owned()), row.title.clone(), row.branch.clone()];
    names.into_iter().flatten().chain(session.context.map(context)).chain(limits.map(limit)).collect()
}

fn context(Context { tokens, window }: Context) -> String {
    match (window.filter(|&window| window > 0), tokens) {
        (Some(window), _) => {
            format!("{:.0}% of its context", (tokens as f32 / window as f32).min(1.0) * 100.0)
        }
        (None, ..1_000) => format!("{tokens} tokens"),
        (None, ..1_000_000) => format!("{}k tokens", tokens / 1_000),
        (None, _) => format!("{:.1}M tokens", tokens as f32 / 1e6),
    }
}

fn limit(limit: &RateLimit) -> String {
    let window = match limit.window_minutes {
        None => String::new(),
        Some(minutes) if minutes % 1_440 == 0 => format!("{}d ", minutes / 1_440),
        Some(minutes) if minutes % 60 == 0 => format!("{}h ", minutes / 60),
        Some(minutes) => format!("{minutes}m "),
    };
    format!("{window}limit {:.0}%", limit.used_percent)
}

#[cfg(test)]
mod tests {
    use aggregator::{Session, State};

    use super::*;
    use crate::inbox::samples::{NOW, session};

    #[test]
    fn context_is_a_share_only_when_the_window_is_known() {
        for (tokens, window, label) in [
            (48_900, None, "48k tokens"),
            (1_260_000, None, "1.3M tokens"),
            (12, Some(0), "12 tokens"),
            (50, Some(200), "25% of its context"),
            (300, Some(200), "100% of its context"),
        ] {
            assert_eq!(context(Context { tokens, window }), label);
        }
    }

    #[test]
    fn a_limit_that_has_been_reset_is_left_out() {
        let limit =
            |minutes, resets_at| RateLimit { used_percent: 42.0, window_minutes: Some(minutes), resets_at };
        let rate_limits = vec![limit(60, Some(NOW)), limit(300, Some(Timestamp::MAX)), limit(10_080, None)];
        let session = Session { rate_limits, ..session("codex/a", State::Working, 0, "shop", "") };
        assert_eq!(of(&Row::new(session.into(), false), NOW), ["Codex", "5h limit 42%", "7d limit 42%"]);
    }
}
