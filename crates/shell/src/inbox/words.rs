//! The words in which every surface describes a session.

use std::time::Duration;

use adapters::Reason;
use aggregator::{Session, Snapshot, State};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use notifier::Why;
use watcher::elapsed;

use crate::inbox::text::plain;

/// Completes "Claude …": "finished", "needs permission", "hit a rate limit".
pub fn state(state: State, reason: Option<Reason>) -> &'static str {
    match (state, reason) {
        (State::NeedsInput, Some(Reason::Permission)) => "needs permission",
        (State::NeedsInput, Some(Reason::Question)) => "has a question",
        (State::NeedsInput, Some(Reason::Plan)) => "has a plan to approve",
        (State::NeedsInput, _) => "needs input",
        (State::Failed, Some(Reason::RateLimit)) => "hit a rate limit",
        (State::Failed, Some(Reason::SignIn)) => "needs you to sign in",
        (State::Failed, Some(Reason::Billing)) => "hit a billing problem",
        (State::Failed, Some(Reason::Died)) => "died mid-turn",
        (State::Failed, _) => "failed",
        (State::YourTurn, _) => "finished",
        (State::Stalled, _) => "stalled",
        (State::Working, _) => "working",
        (State::Idle, _) => "idle",
    }
}

/// For a column: "permission", "rate limit". With no reason, it is the screens' one word for the state.
pub fn status(state: State, reason: Option<Reason>) -> &'static str {
    match (state, reason) {
        (State::NeedsInput, Some(Reason::Permission)) => "permission",
        (State::NeedsInput, Some(Reason::Question)) => "question",
        (State::NeedsInput, Some(Reason::Plan)) => "plan",
        (State::NeedsInput, _) => "blocked",
        (State::Failed, Some(Reason::RateLimit)) => "rate limit",
        (State::Failed, Some(Reason::SignIn)) => "sign-in",
        (State::Failed, Some(Reason::Billing)) => "billing",
        (State::Failed, Some(Reason::Died)) => "died",
        _ => self::state(state, None),
    }
}

/// "shop-api/auth". A session whose folder is unknown goes by its agent.
pub fn label(session: &Session) -> String {
    plain(session.label.as_deref().or(session.project.as_deref()).unwrap_or(session.provider.label()))
}

/// What became of a handoff.
pub fn outcome(why: Option<Why>) -> &'static str {
    match why {
        None => "still waiting",
        Some(Why::Answered) => "answered",
        Some(Why::Acknowledged) => "seen",
        Some(Why::Ended) => "ended",
        Some(Why::Expired) => "expired",
    }
}

/// "Alerts are paused until 18:10."
pub fn pause(snapshot: &Snapshot, now: Timestamp) -> Option<String> {
    let what = if snapshot.paused_screen_only { "Alerts on screen" } else { "Alerts" };
    let end =
        |until: Option<_>| until.map_or_else(|| "`yourturn resume`".to_owned(), |until| clock(until, now));
    snapshot.paused.then(|| format!("{what} are paused until {}.", end(snapshot.paused_until)))
}

/// A pause and the troubles in a word or two each, to follow other text: " (paused, link lost)".
pub fn caveats(snapshot: &Snapshot) -> String {
    let caveats = [
        snapshot.paused.then_some("paused"),
        snapshot.lost_links().next().map(|_| "link lost"),
        (!snapshot.problems.is_empty()).then_some("problem"),
    ];
    let caveats: Vec<_> = caveats.into_iter().flatten().collect();
    if caveats.is_empty() { String::new() } else { format!(" ({})", caveats.join(", ")) }
}

/// The local time: "18:10" on the day of `now`, and else "Jan 6 09:00".
pub fn clock(at: Timestamp, now: Timestamp) -> String {
    let [at, now] = [at, now].map(|time| TimeZone::system().to_datetime(time));
    at.strftime(if at.date() == now.date() { "%H:%M" } else { "%b %-d %H:%M" }).to_string()
}

/// Sentences on why alerts or sessions may be missing.
pub fn troubles(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let lost = snapshot.lost_links().map(|host| format!("No link to {host}. Trying again."));
    lost.chain(snapshot.problems.iter().cloned()).map(|trouble| plain(&trouble))
}

/// "0194d298-… Claude needs permission in shop-api: Run the migration".
pub fn line(session: &Session) -> String {
    let place = session.label.as_deref().map(|label| format!(" in {}", plain(label))).unwrap_or_default();
    let title = session.title.as_deref().map_or_else(|| "Untitled session".to_owned(), plain);
    let (id, state) = (plain(session.id.as_str()), state(session.state, session.reason));
    format!("{id} {} {state}{place}: {}", session.provider.label(), title)
}

/// "12s", "5m", "3h", "2d".
pub fn age(since: Timestamp, now: Timestamp) -> String {
    length(elapsed(since, now))
}

pub fn length(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3_600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3_600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// An [`age`] that changes no more than once a minute, so it can stay on screen. None in the first minute.
pub fn wait(since: Timestamp, now: Timestamp) -> Option<String> {
    (elapsed(since, now).as_secs() >= 60).then(|| age(since, now))
}

/// "now", "5m ago".
pub fn ago(since: Timestamp, now: Timestamp) -> String {
    wait(since, now).map_or_else(|| "now".to_owned(), |wait| format!("{wait} ago"))
}
