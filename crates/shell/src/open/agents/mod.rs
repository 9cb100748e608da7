//! Which process shows a session, and the links of each agent's apps.

mod claude;
mod codex;

use std::path::Path;

use aggregator::Session;

use super::terminals::{Search, Seat};

pub struct Agent {
    /// Looks for the session, which is kept under the given root.
    pub find: fn(&Search, &Path) -> Whereabouts,
    pub app: DesktopApp,
    /// Between an editor's scheme and the session's id.
    pub editor_link: &'static str,
}

pub struct DesktopApp {
    pub name: &'static str,
    pub bundle: &'static str,
    pub scheme: &'static str,
    /// Between the scheme and the id.
    pub conversation: &'static str,
    /// The id under which the app knows a session.
    pub id: fn(&Session) -> Option<&str>,
}

pub enum Whereabouts {
    At(Seat),
    /// Nothing shows it, so it is safe to resume.
    Closed,
    Unsure(String),
}

pub fn of(session: &Session) -> Option<&'static Agent> {
    match session.provider.name {
        "claude" => Some(&claude::AGENT),
        "codex" => Some(&codex::AGENT),
        _ => None,
    }
}
