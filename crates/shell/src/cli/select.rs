use std::sync::Arc;

use aggregator::{Session, Snapshot};
use anyhow::{Result, bail};

use crate::inbox::text::plain;
use crate::inbox::words;

/// The session that the user means by `name`: an id, or else a project, or else the start of an id.
pub(super) fn session(snapshot: &Snapshot, name: &str) -> Result<Arc<Session>> {
    let is_project = |session: &Session| {
        session.project.as_deref() == Some(name)
            || words::place(session.project.as_deref(), session.host.as_ref()) == name
    };
    let tests: [&dyn Fn(&Session) -> bool; 3] =
        [&|session| session.id.as_str() == name, &is_project, &|session| {
            session.id.as_str().starts_with(name)
        }];
    for test in tests.iter().filter(|_| !name.is_empty()) {
        let mut matches: Vec<_> = snapshot.sessions.iter().filter(|session| test(session)).collect();
        // A session's own subagents must not make its project ambiguous.
        if matches.iter().any(|session| session.hidden.is_none()) {
            matches.retain(|session| session.hidden.is_none());
        }
        match matches[..] {
            [] => {}
            [only] => return Ok(only.clone()),
            _ => {
                let ids: Vec<String> = matches.iter().map(|session| plain(session.id.as_str())).collect();
                bail!("`{name}` could be any of: {}", ids.join(", "));
            }
        }
    }
    bail!("no session is called `{name}`; `yourturn status` lists them")
}
