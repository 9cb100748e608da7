//! One line of another machine's event stream, which is not to be trusted.

use std::sync::Arc;

use aggregator::{SCHEMA, Session, Snapshot};
use serde::Deserialize;
use serde_json::value::RawValue;

/// Several times what the most sessions take.
pub(super) const LONGEST_LINE: usize = 4 << 20;
const MOST_SESSIONS: usize = 1000;
/// A real session takes under 2 kB.
const LONGEST_SESSION: usize = 16 << 10;

#[derive(Deserialize)]
struct Line<'a> {
    event: &'a str,
    schema: u32,
    #[serde(borrow)]
    sessions: Vec<&'a RawValue>,
}

/// None for any other line: a login banner, or an alert, which our own queue raises by its own rules.
pub fn snapshot_in(line: &[u8]) -> Option<Snapshot> {
    let line: Line = serde_json::from_slice(line)
        .ok()
        .filter(|line: &Line| (line.event, line.schema) == ("snapshot", SCHEMA))?;
    // One at a time, so that a provider which this version lacks costs only its own sessions.
    let bounded =
        line.sessions.iter().take(MOST_SESSIONS).filter(|session| session.get().len() <= LONGEST_SESSION);
    let sessions = bounded.filter_map(|session| serde_json::from_str::<Session>(session.get()).ok());
    Some(Snapshot { schema: SCHEMA, sessions: sessions.map(Arc::new).collect(), ..Snapshot::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids_in(sessions: &[String]) -> Option<Vec<String>> {
        let line = format!(r#"{{"event":"snapshot","schema":1,"sessions":[{}]}}"#, sessions.join(","));
        Some(snapshot_in(line.as_bytes())?.sessions.iter().map(|session| session.id.to_string()).collect())
    }

    fn session(provider: &str, id: &str) -> String {
        format!(r#"{{"provider":"{provider}","id":"{id}","state":"working","since":"2027-01-02T13:31:57Z"}}"#)
    }

    #[test]
    fn a_bad_session_costs_only_itself() {
        let sessions = [
            session("other", "a"),
            "7".to_owned(),
            session("codex", &"b".repeat(20_000)),
            session("claude", "c"),
        ];
        assert_eq!(ids_in(&sessions).unwrap(), ["c"]);
    }

    #[test]
    fn the_number_of_sessions_is_bounded() {
        assert_eq!(ids_in(&vec![session("claude", "a"); 1500]).unwrap().len(), MOST_SESSIONS);
    }

    #[test]
    fn other_lines_are_not_snapshots() {
        for line in [
            "Welcome to box",
            r#"{"event":"alert","key":"k"}"#,
            r#"{"event":"snapshot","schema":2,"sessions":[]}"#,
        ] {
            assert_eq!(snapshot_in(line.as_bytes()), None, "{line}");
        }
    }
}
