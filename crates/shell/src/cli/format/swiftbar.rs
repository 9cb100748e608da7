//! The output of a SwiftBar plugin: lines of `text | key=value …`, with the menu after `---`.

use adapters::is_plain_word;
use aggregator::{Session, Snapshot, State};
use jiff::Timestamp;

use super::bar::colour;
use super::summary;

pub fn render(snapshot: &Snapshot, now: Timestamp) -> String {
    let title = item(&summary::headline(snapshot), summary::most_urgent(snapshot));
    let sessions = summary::listed(snapshot).map(|session| {
        item(&summary::line(session, now), summary::shown_state(session)) + &open_action(session)
    });
    let notices = summary::notices(snapshot).map(|notice| item(&notice, State::Idle));
    [title, "---".to_owned()].into_iter().chain(sessions).chain(notices).collect::<Vec<_>>().join("\n")
}

/// SwiftBar has no escapes, so look-alikes stand in for what it would take as parameters, a submenu or the
/// start of an update.
fn item(text: &str, state: State) -> String {
    let text = text.replace('|', "¦").replace("--", "‐‐").replace("~~~", "∼∼∼");
    let colour = colour(state).map(|colour| format!(" color={colour}")).unwrap_or_default();
    format!("{text} | emojize=false symbolize=false{colour}")
}

/// SwiftBar hands the parameters to a shell, so an id that is not a plain word gets no action.
fn open_action(session: &Session) -> String {
    let id = session.id.as_str();
    match is_plain_word(id) {
        true => format!(" bash=yourturn param1=open param2={id} terminal=false"),
        false => String::new(),
    }
}
