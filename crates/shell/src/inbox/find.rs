//! Which session the user means by a name.

use std::path::Path;

use aggregator::{Session, State};

use super::Inbox;
use super::row::Row;

/// The rows that `name` fits best. `here` is the folder that `.` stands for.
pub fn find<'a>(inbox: &'a Inbox, name: &str, here: &Path) -> Vec<&'a Row> {
    let is =
        |text: &Option<String>| text.as_ref().is_some_and(|text| text.to_lowercase() == name.to_lowercase());
    let has_project = |Session { project, host, .. }: &Session| {
        let on_host = host.as_ref().and_then(|host| name.strip_prefix(host.as_str())?.strip_prefix(':'));
        project.as_deref() == Some(on_host.unwrap_or(name))
    };
    let ways: [&dyn Fn(&Row) -> bool; 7] = [
        &|row| row.session.id.as_str() == name,
        &|row| has_project(&row.session),
        &|row| row.label == name,
        &|row| is(&row.branch) || is(&row.title),
        &|row| is(&row.session.repo),
        &|row| row.session.id.as_str().starts_with(name),
        &|row| row.matches(name),
    ];
    let mut rows = match name.trim() {
        "" => Vec::new(),
        "." => nearest(inbox, here),
        _ => {
            let mut fits =
                ways.iter().map(|fits| inbox.rows.iter().filter(|row| fits(row)).collect::<Vec<_>>());
            fits.find(|rows| !rows.is_empty()).unwrap_or_default()
        }
    };
    // Neither its own subagents nor yesterday's session in the same folder make a name ambiguous.
    prefer(&mut rows, |session| session.hidden.is_none());
    prefer(&mut rows, |session| session.state != State::Idle || session.live != Some(false));
    rows
}

/// The sessions in this folder or the closest one above it, and else those below it.
fn nearest<'a>(inbox: &'a Inbox, here: &Path) -> Vec<&'a Row> {
    let within = |test: &dyn Fn(&Path) -> bool| {
        let local = inbox.rows.iter().filter(|row| row.session.host.is_none());
        let rows: Vec<_> =
            local.filter(|row| row.session.cwd.as_ref().is_some_and(|cwd| test(cwd.as_ref()))).collect();
        Some(rows).filter(|rows| !rows.is_empty())
    };
    let above = here.ancestors().find_map(|folder| within(&|cwd| cwd == folder));
    above.or_else(|| within(&|cwd| cwd.starts_with(here))).unwrap_or_default()
}

fn prefer(rows: &mut Vec<&Row>, is_better: impl Fn(&Session) -> bool) {
    if rows.iter().any(|row| is_better(&row.session)) {
        rows.retain(|row| is_better(&row.session));
    }
}
