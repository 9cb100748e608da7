//! The output of a SwiftBar plugin: lines of `text | key=value …`, with the menu after `---`.

use adapters::is_plain_word;
use aggregator::{Session, State};
use jiff::Timestamp;

use super::bar::{colour, listed};
use crate::inbox::Inbox;

pub fn render(inbox: &Inbox, now: Timestamp) -> String {
    let title = item(&inbox.headline(now), inbox.urgent().state);
    let sessions = listed(inbox, now).map(|(row, line)| item(&line, row.tone) + &open_action(&row.session));
    let notices = inbox.notices(now).into_iter().map(|notice| item(&notice, State::Idle));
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
