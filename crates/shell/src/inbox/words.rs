//! The words in which every surface describes a session.

use adapters::Reason;
use aggregator::{Host, Session, Snapshot, State};
use jiff::Timestamp;
use notifier::Alert;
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

/// "needs permission", "finished (seen)".
pub fn state_of(session: &Session) -> String {
    seen(state(session.state, session.reason), session.acknowledged)
}

pub fn seen(state: &str, acknowledged: bool) -> String {
    if acknowledged { format!("{state} (seen)") } else { state.to_owned() }
}

/// Sentences on why alerts or sessions may be missing.
pub fn troubles(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let lost = snapshot.lost_links().map(|host| format!("No link to {host}. Trying again."));
    lost.chain(snapshot.problems.iter().cloned()).map(|trouble| plain(&trouble))
}

/// "Claude needs permission". With details off, it does not even name the agent.
pub fn headline(alert: &Alert) -> String {
    let detailed =
        alert.reason.is_some() || alert.title.is_some() || alert.project.is_some() || alert.host.is_some();
    if detailed {
        return format!("{} {}", alert.provider.label(), state(alert.kind, alert.reason));
    }
    let wanted = if alert.kind == State::YourTurn { "finished a turn" } else { "needs input" };
    format!("A background coding session {wanted}")
}

pub fn title(session: &Session) -> String {
    session.title.as_deref().map_or_else(|| "Untitled session".to_owned(), plain)
}

/// "0194d298-… Claude needs permission in shop-api: Run the migration".
pub fn line(session: &Session) -> String {
    let place = place(session.project.as_deref(), session.host.as_ref());
    let place = if place.is_empty() { place } else { format!(" in {place}") };
    let (id, state) = (plain(session.id.as_str()), state(session.state, session.reason));
    format!("{id} {} {state}{place}: {}", session.provider.label(), title(session))
}

/// The project, behind its host if that is another machine: "shop-api", "box:shop-api".
pub fn place(project: Option<&str>, host: Option<&Host>) -> String {
    let parts: Vec<_> = [host.map(|host| host.as_str()), project].into_iter().flatten().collect();
    plain(&parts.join(":"))
}

/// "12s", "5m", "3h", "2d".
pub fn age(since: Timestamp, now: Timestamp) -> String {
    match elapsed(since, now).as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3_600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3_600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// "now", "5m ago". It changes no more than once a minute, so it can stay on screen.
pub fn ago(since: Timestamp, now: Timestamp) -> String {
    if now.duration_since(since).as_secs() < 60 {
        "now".to_owned()
    } else {
        format!("{} ago", age(since, now))
    }
}
