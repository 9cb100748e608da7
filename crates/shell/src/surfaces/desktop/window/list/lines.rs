//! Which lines the list has, and in what order.

use std::sync::Arc;

use adapters::Provider;
use aggregator::Session;

use crate::inbox::words;

#[derive(Debug, Clone)]
pub enum Line {
    Heading(Provider),
    /// Heads the sessions that arrived while the order was held.
    Newcomers,
    Row(Arc<Session>),
    /// Keeps the place of a session that left while the order was held.
    Gone(Arc<Session>),
}

impl Line {
    pub fn height(&self) -> f32 {
        match self {
            Line::Heading(_) | Line::Newcomers => 38.0,
            Line::Row(_) | Line::Gone(_) => 56.0,
        }
    }

    pub fn session(&self) -> Option<&Session> {
        if let Line::Row(session) = self { Some(session) } else { None }
    }
}

/// Whether each word of the filter is somewhere in what the row says.
pub fn matches(session: &Session, filter: &str) -> bool {
    let said = [
        session.provider.label(),
        words::state(session.state, session.reason),
        &words::title(session),
        &words::place(session.project.as_deref(), session.host.as_ref()),
        session.branch.as_deref().unwrap_or_default(),
        session.tool.as_deref().unwrap_or_default(),
    ];
    let said = said.join("\n").to_lowercase();
    filter.to_lowercase().split_whitespace().all(|word| said.contains(word))
}

/// By provider, and within one in the order given.
pub fn grouped(sessions: &[Arc<Session>]) -> Vec<Line> {
    let mut lines = Vec::new();
    for &provider in Provider::ALL {
        let mut group = sessions.iter().filter(|session| session.provider == provider).peekable();
        lines.extend(group.peek().map(|_| Line::Heading(provider)));
        lines.extend(group.cloned().map(Line::Row));
    }
    lines
}

/// Brings every line up to date where it stands, and adds new sessions at the end.
pub fn update_in_place(lines: &mut Vec<Line>, mut sessions: Vec<Arc<Session>>) {
    for line in lines.iter_mut() {
        if let Line::Row(old) | Line::Gone(old) = line {
            let thread = old.thread();
            *line = match sessions.iter().position(|session| session.is(&thread)) {
                Some(index) => Line::Row(sessions.remove(index)),
                None => Line::Gone(old.clone()),
            };
        }
    }
    if !sessions.is_empty() && !lines.iter().any(|line| matches!(line, Line::Newcomers)) {
        lines.push(Line::Newcomers);
    }
    lines.extend(sessions.into_iter().map(Line::Row));
}
