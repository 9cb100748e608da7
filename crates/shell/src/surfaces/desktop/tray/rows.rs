//! Which sessions the menu lists, and in which order. Rows move as little as urgency allows.

use std::cmp::Reverse;
use std::sync::Arc;

use aggregator::{Session, State};

/// With the commands below them, this many fit on a small screen.
pub const MOST: usize = 10;

/// The most urgent sessions, by urgency. Equally urgent ones keep the order that they had in `rows`,
/// behind newcomers, however often they write.
pub fn arrange(rows: &[Arc<Session>], sessions: &[Arc<Session>]) -> Vec<Arc<Session>> {
    let threads: Vec<_> = rows.iter().map(|row| row.thread()).collect();
    let place = |session: &Session| threads.iter().position(|thread| session.is(thread));
    let mut chosen = sessions.to_vec();
    // A listed session is not pushed out by one that is no more urgent.
    chosen.sort_by_cached_key(|session| (Reverse(session.urgency()), place(session).is_none()));
    chosen.truncate(MOST);
    chosen.sort_by_cached_key(|session| (Reverse(session.urgency()), place(session)));
    chosen
}

/// The same rows in the same places, brought up to date: for a menu that is open.
pub fn refresh(rows: &[Arc<Session>], sessions: &[Arc<Session>]) -> Vec<Arc<Session>> {
    let refresh = |row: &Arc<Session>| {
        let thread = &row.thread();
        let gone = || {
            Arc::new(Session {
                state: State::Idle,
                reason: None,
                key: None,
                acknowledged: false,
                ..Session::clone(row)
            })
        };
        sessions.iter().find(|session| session.is(thread)).cloned().unwrap_or_else(gone)
    };
    rows.iter().map(refresh).collect()
}
