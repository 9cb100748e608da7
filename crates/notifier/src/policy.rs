use std::time::Duration;

use adapters::Provider;
use aggregator::{Session, State};
use serde::Deserialize;

/// The `[alerts]` table of the settings.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub kinds: Vec<State>,
    #[serde(deserialize_with = "Provider::known_list")]
    pub providers: Vec<Provider>,
    /// Whether an alert may say which session it is about.
    pub details: bool,
    /// A turn that finishes sooner than this does not alert.
    #[serde(with = "humantime_serde")]
    pub min_turn: Duration,
    /// How long a handoff must stand before it alerts.
    #[serde(with = "humantime_serde")]
    pub confirm: Duration,
    /// The longest that an alert waits while the user is in the session's own pane.
    #[serde(with = "humantime_serde")]
    pub hold_while_present: Duration,
    /// How long in a finished session's own pane marks its turn as seen. Zero turns that off.
    #[serde(with = "humantime_serde")]
    pub read: Duration,
    /// When a session that is still blocked is shown once more. Zero turns that off.
    #[serde(with = "humantime_serde")]
    pub remind: Duration,
    /// For how long after the user's return alerts are gathered into one summary.
    #[serde(with = "humantime_serde")]
    pub gather: Duration,
    #[serde(with = "humantime_serde")]
    pub snooze: Duration,
    /// How long a handoff is remembered after it has ended.
    #[serde(with = "humantime_serde")]
    pub remember: Duration,
    /// How long past handoffs are kept in the history. Zero keeps none.
    #[serde(with = "humantime_serde")]
    pub history: Duration,
}

impl Default for Policy {
    fn default() -> Self {
        Policy {
            kinds: vec![State::NeedsInput, State::Failed, State::YourTurn],
            providers: Provider::ALL.to_vec(),
            details: true,
            min_turn: Duration::ZERO,
            confirm: Duration::from_millis(500),
            hold_while_present: Duration::from_mins(1),
            read: Duration::from_secs(3),
            remind: Duration::from_mins(10),
            gather: Duration::from_secs(5),
            snooze: Duration::from_mins(5),
            remember: Duration::from_hours(12),
            history: Duration::from_hours(7 * 24),
        }
    }
}

impl Policy {
    pub(crate) fn wants(&self, session: &Session) -> bool {
        let is_brief = session.state == State::YourTurn
            && session.turn_seconds.is_some_and(|seconds| seconds < self.min_turn.as_secs());
        // The whole list also stands for the providers that only another machine knows.
        let is_chosen = |provider| self.providers.contains(provider);
        let is_of_a_chosen_provider = is_chosen(&session.provider) || Provider::ALL.iter().all(is_chosen);
        self.kinds.contains(&session.state) && is_of_a_chosen_provider && !is_brief
    }
}
