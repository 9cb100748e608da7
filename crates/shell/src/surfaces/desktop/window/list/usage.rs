//! What the list's small charts say: context, rate limits and the timeline.

use std::collections::BTreeMap;
use std::sync::Arc;

use adapters::{Context, Provider, RateLimit};
use aggregator::{Session, State, Transition};
use jiff::Timestamp;

/// A label, and how full the bar is if the size of the window is known.
pub fn context(Context { tokens, window }: Context) -> (String, Option<f32>) {
    let share = window.filter(|&window| window > 0).map(|window| (tokens as f32 / window as f32).min(1.0));
    let label = match (share, tokens) {
        (Some(share), _) => format!("{:.0}% context", share * 100.0),
        (None, ..1_000) => format!("{tokens} tokens"),
        (None, ..1_000_000) => format!("{}k tokens", tokens / 1_000),
        (None, _) => format!("{:.1}M tokens", tokens as f32 / 1e6),
    };
    (label, share)
}

/// The latest reading of each limit that has not been reset since, shortest window first. Limits belong to
/// an account, so those of different machines are not mixed, and this machine's come first.
pub fn rate_limits(sessions: &[Arc<Session>], provider: Provider, now: Timestamp) -> Vec<RateLimit> {
    let reporting = || sessions.iter().filter(|row| row.provider == provider && !row.rate_limits.is_empty());
    let host = reporting().map(|session| &session.host).min();
    let mut readings: Vec<RateLimit> = reporting()
        .filter(|session| Some(&session.host) == host)
        .flat_map(|session| session.rate_limits.iter().copied())
        .filter(|limit| limit.resets_at.is_none_or(|reset| reset > now))
        .collect();
    // Until a limit is reset its use only rises, so the highest reading is the latest.
    readings.sort_by(|a, b| a.used_percent.total_cmp(&b.used_percent));
    BTreeMap::from_iter(readings.into_iter().map(|limit| (limit.window_minutes, limit)))
        .into_values()
        .collect()
}

/// "5h limit", "7d limit".
pub fn limit_name(limit: &RateLimit) -> String {
    match limit.window_minutes {
        None => "limit".to_owned(),
        Some(minutes) if minutes % 1_440 == 0 => format!("{}d limit", minutes / 1_440),
        Some(minutes) if minutes % 60 == 0 => format!("{}h limit", minutes / 60),
        Some(minutes) => format!("{minutes}m limit"),
    }
}

/// The last few states, each with its share of the width. The scale is logarithmic, so that a question
/// answered in seconds still shows beside an hour of work.
pub fn timeline(recent: &[Transition], now: Timestamp) -> Vec<(State, f32)> {
    const MOST: usize = 8;
    let recent = &recent[recent.len().saturating_sub(MOST)..];
    let ends = recent.iter().skip(1).map(|next| next.at).chain([now]);
    let weight = |start, end: Timestamp| (end.duration_since(start).as_secs_f32().max(0.0) + 8.0).ln() - 1.0;
    let spans: Vec<_> =
        recent.iter().zip(ends).map(|(step, end)| (step.state, weight(step.at, end))).collect();
    let total: f32 = spans.iter().map(|(_, weight)| weight).sum();
    spans.into_iter().map(|(state, weight)| (state, weight / total)).collect()
}

#[cfg(test)]
mod tests {
    use adapters::SessionId;
    use aggregator::Host;

    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn context_has_a_bar_only_when_the_window_is_known() {
        for (tokens, window, label, share) in [
            (48_900, None, "48k tokens", None),
            (1_260_000, None, "1.3M tokens", None),
            (12, Some(0), "12 tokens", None),
            (50, Some(200), "25% context", Some(0.25)),
            (300, Some(200), "100% context", Some(1.0)),
        ] {
            assert_eq!(context(Context { tokens, window }), (label.to_owned(), share));
        }
    }

    #[test]
    fn each_limit_shows_this_machines_latest_reading() {
        let provider = Provider::ALL[0];
        let reading = |host: Option<&str>, minutes, used_percent, reset| {
            let limit = RateLimit { used_percent, window_minutes: Some(minutes), resets_at: Some(at(reset)) };
            let session = Session::new(provider, SessionId::new("id"), State::Idle, at(0));
            Arc::new(Session { host: host.map(Host::new), rate_limits: vec![limit], ..session })
        };
        let sessions = [
            reading(Some("box"), 300, 80.0, 200),
            reading(None, 10_080, 7.0, 200),
            reading(None, 300, 99.0, 50),
            reading(None, 300, 30.0, 200),
            reading(None, 300, 20.0, 200),
        ];
        let limits = rate_limits(&sessions, provider, at(100));
        let said: Vec<_> =
            limits.iter().map(|limit| format!("{} {}", limit_name(limit), limit.used_percent)).collect();
        assert_eq!(said, ["5h limit 30", "7d limit 7"]);
    }

    #[test]
    fn a_moment_still_shows_beside_an_hour() {
        let steps = [(State::NeedsInput, 0), (State::Working, 1), (State::YourTurn, 3_600)];
        let recent = steps.map(|(state, second)| Transition { state, at: at(second) });
        // The last is in the future, as another machine's clock can make it.
        let [(_, moment), (_, hour), (_, future)] = timeline(&recent, at(3_000))[..] else { panic!() };
        assert!(moment > 0.1 && hour > moment && future > 0.0);
        assert!((moment + hour + future - 1.0).abs() < 1e-5);
    }
}
