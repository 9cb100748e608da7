//! What every status bar says, before it is escaped for that bar.

use aggregator::{Session, Snapshot, State};
use jiff::Timestamp;

use crate::inbox::text::cut;
use crate::inbox::words;

const PLACE_WIDTH: usize = 24;
const TITLE_WIDTH: usize = 60;
const LISTED_SESSIONS: usize = 20;

/// Names the session that waits, "shop-api needs permission +2", or else gives the [`counts`].
pub fn headline(snapshot: &Snapshot) -> String {
    let mut waiting = snapshot.waiting();
    let Some(first) = waiting.next() else { return counts(snapshot) };
    let name = place(first).unwrap_or_else(|| first.provider.label().to_owned());
    let more = match waiting.count() {
        0 => String::new(),
        others => format!(" +{others}"),
    };
    format!("{name} {}{more}{}", words::state(first.state, first.reason), caveats(snapshot))
}

/// "1 needs input, 2 working". It holds no text from any session, so it is safe in a shell prompt.
pub fn counts(snapshot: &Snapshot) -> String {
    let states: Vec<_> = snapshot.sessions.iter().map(|session| shown_state(session)).collect();
    let counts: Vec<_> = [State::NeedsInput, State::Failed, State::YourTurn, State::Stalled, State::Working]
        .into_iter()
        .filter_map(|state| match (states.iter().filter(|&&other| other == state).count(), state) {
            (0, _) => None,
            (count @ 2.., State::NeedsInput) => Some(format!("{count} need input")),
            (count, _) => Some(format!("{count} {}", words::state(state, None))),
        })
        .collect();
    let counts = if counts.is_empty() { "idle".to_owned() } else { counts.join(", ") };
    counts + &caveats(snapshot)
}

/// The state that gives a bar its colour.
pub fn most_urgent(snapshot: &Snapshot) -> State {
    snapshot.sessions.iter().map(|session| shown_state(session)).max().unwrap_or_default()
}

/// A session that asks for nothing counts as idle.
pub fn shown_state(session: &Session) -> State {
    if session.acknowledged || session.hidden.is_some() { State::Idle } else { session.state }
}

/// The sessions of a tooltip or menu.
pub fn listed(snapshot: &Snapshot) -> impl Iterator<Item = &Session> {
    let sessions = snapshot.sessions.iter().map(AsRef::as_ref);
    sessions.filter(|session: &&Session| session.hidden.is_none()).take(LISTED_SESSIONS)
}

/// "Claude needs permission · 5m · shop-api · Run the migration".
pub fn line(session: &Session, now: Timestamp) -> String {
    let parts = [
        Some(format!("{} {}", session.provider.label(), words::state_of(session))),
        Some(words::age(session.since, now)),
        place(session),
        Some(cut(&words::title(session), TITLE_WIDTH).into_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub fn place(session: &Session) -> Option<String> {
    let place = words::place(session.project.as_deref(), session.host.as_ref());
    (!place.is_empty()).then(|| cut(&place, PLACE_WIDTH).into_owned())
}

/// A pause, and the troubles.
pub fn notices(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let paused = snapshot.paused.then(|| "Alerts are paused until `yourturn resume`.".to_owned());
    paused.into_iter().chain(words::troubles(snapshot))
}

/// The [`notices`] in a word or two each: " (paused, link lost)".
fn caveats(snapshot: &Snapshot) -> String {
    let caveats = [
        snapshot.paused.then_some("paused"),
        snapshot.lost_links().next().map(|_| "link lost"),
        (!snapshot.problems.is_empty()).then_some("problem"),
    ];
    let caveats: Vec<_> = caveats.into_iter().flatten().collect();
    if caveats.is_empty() { String::new() } else { format!(" ({})", caveats.join(", ")) }
}
