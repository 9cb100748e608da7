//! Which lines the list has, and in what order.

use crate::inbox::{Group, Inbox, Row};

#[derive(Debug, Clone)]
pub enum Line {
    /// With the number of its rows.
    Heading(Group, usize),
    /// Heads the sessions that arrived while the order was held.
    Newcomers,
    Row(Row),
    /// Keeps the place of a session that left while the order was held.
    Gone(Row),
}

impl Line {
    pub fn height(&self) -> f32 {
        match self {
            Line::Heading(..) | Line::Newcomers => 24.0,
            Line::Row(_) | Line::Gone(_) => 29.0,
        }
    }

    pub fn row(&self) -> Option<&Row> {
        if let Line::Row(row) = self { Some(row) } else { None }
    }
}

pub fn grouped(inbox: &Inbox, filter: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    for (group, rows) in inbox.groups(filter) {
        lines.push(Line::Heading(group, rows.len()));
        lines.extend(rows.into_iter().cloned().map(Line::Row));
    }
    lines
}

/// Brings every line up to date where it stands, and adds new sessions at the end.
pub fn update_in_place(lines: &mut Vec<Line>, mut rows: Vec<&Row>) {
    for line in lines.iter_mut() {
        if let Line::Row(old) | Line::Gone(old) = line {
            let thread = old.session.thread();
            *line = match rows.iter().position(|row| row.session.is(&thread)) {
                Some(index) => Line::Row(rows.remove(index).clone()),
                None => Line::Gone(old.clone()),
            };
        }
    }
    if !rows.is_empty() && !lines.iter().any(|line| matches!(line, Line::Newcomers)) {
        lines.push(Line::Newcomers);
    }
    lines.extend(rows.into_iter().cloned().map(Line::Row));
}
