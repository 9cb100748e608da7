//! What two machines say to each other. One prints its event stream, which is not to be trusted. The other
//! asks things of it, a line of JSON at a time, on the command's standard input.

use std::sync::Arc;

use adapters::Excerpt;
use aggregator::{Key, Link, SCHEMA, Session, Snapshot};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// Several times what the most sessions take.
pub(super) const LONGEST_LINE: usize = 4 << 20;
const MOST_PROBLEMS: usize = 10;
const LONGEST_ANSWER: usize = 200;
const MOST_SESSIONS: usize = 1000;
/// A real session takes under 2 kB.
const LONGEST_SESSION: usize = 16 << 10;
/// Fields in which another version may use words that this one lacks.
const DISPENSABLE: [&str; 6] = ["reason", "client", "rule", "recent", "context", "rate_limits"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "yourturn", content = "keys", rename_all = "snake_case")]
pub enum Ask {
    /// Answered by [`Answer::Alive`]. It opens each link, and nothing follows it until it is answered.
    AreYouThere,
    Seen(Vec<Key>),
    Unseen(Vec<Key>),
}

/// A line of the stream that only a machine which has asked is sent.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Answer {
    Alive { now: Timestamp },
}

/// The latest of each kind in some lines of a stream.
#[derive(Debug, Default)]
pub struct News {
    pub snapshot: Option<Snapshot>,
    /// What the other machine's clock said.
    pub clock: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Line<'a> {
    event: &'a str,
    schema: u32,
    #[serde(borrow)]
    sessions: Vec<&'a RawValue>,
    #[serde(default)]
    remotes: Vec<Link>,
    #[serde(default)]
    problems: Vec<String>,
}

impl Ask {
    pub fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

/// Other lines are passed over: a login banner, or an alert, which our own queue raises by its own rules.
pub fn news_in(text: &[u8]) -> News {
    let lines = text.rsplit(|&byte| byte == b'\n').map(|line| line.trim_prefix("\u{feff}".as_bytes()));
    let mut objects = lines.filter(|line| line.trim_ascii_start().starts_with(b"{"));
    let mut short = objects.clone().filter(|line| line.len() <= LONGEST_ANSWER);
    let answer = short.find_map(|line| serde_json::from_slice(line).ok());
    News { snapshot: objects.find_map(snapshot_in), clock: answer.map(|Answer::Alive { now }| now) }
}

/// It holds only what is that machine's own, since two machines can watch each other.
fn snapshot_in(line: &[u8]) -> Option<Snapshot> {
    let is_snapshot = |line: &Line| (line.event, line.schema) == ("snapshot", SCHEMA);
    let Line { sessions, remotes, problems, .. } = serde_json::from_slice(line).ok().filter(is_snapshot)?;
    let is_relayed = |problem: &String| remotes.iter().any(|link| problem.starts_with(&link.host.says("")));
    let problems = problems.iter().take(MOST_PROBLEMS * 10).filter(|problem| !is_relayed(problem));
    let problems = problems.filter_map(|problem| sentence(problem)).take(MOST_PROBLEMS).collect();
    let bounded =
        sessions.iter().take(MOST_SESSIONS).filter(|session| session.get().len() <= LONGEST_SESSION);
    let own = bounded
        .filter_map(|session| session_in(session))
        .filter(|it| it.host.is_none() && it.hidden.is_none());
    Some(Snapshot { schema: SCHEMA, sessions: own.map(Arc::new).collect(), problems, ..Snapshot::default() })
}

/// Another machine's words as one short, plain line, with any secret masked.
pub(super) fn sentence(text: &str) -> Option<String> {
    Some(Excerpt::of(text)?.as_str().to_owned())
}

fn session_in(json: &RawValue) -> Option<Session> {
    serde_json::from_str(json.get()).ok().or_else(|| {
        let mut fields: Map<String, Value> = serde_json::from_str(json.get()).ok()?;
        fields.retain(|name, _| !DISPENSABLE.contains(&name.as_str()));
        serde_json::from_value(fields.into()).ok()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn snapshot(sessions: &[Value]) -> String {
        json!({"event": "snapshot", "schema": 1, "sessions": sessions}).to_string()
    }

    fn session(provider: &str, id: &str) -> Value {
        json!({"provider": provider, "id": id, "state": "working", "since": "2027-01-02T13:31:57Z"})
    }

    fn ids_in(text: &str) -> Option<Vec<String>> {
        let sessions = news_in(text.as_bytes()).snapshot?.sessions;
        Some(sessions.iter().map(|session| format!("{}:{}", session.provider, session.id)).collect())
    }

    #[test]
    fn a_bad_session_costs_only_itself_and_unknown_words_cost_none() {
        let mut newer = session("codex", "b");
        newer["reason"] = json!("telepathy");
        let sessions = [
            session("quill", "a"),
            newer,
            json!(7),
            session("codex", &"b".repeat(20_000)),
            session("$(no name)", "c"),
        ];
        assert_eq!(ids_in(&snapshot(&sessions)).unwrap(), ["quill:a", "codex:b"]);
    }

    #[test]
    fn the_number_of_sessions_is_bounded() {
        assert_eq!(ids_in(&snapshot(&vec![session("claude", "a"); 1500])).unwrap().len(), MOST_SESSIONS);
    }

    #[test]
    fn the_last_snapshot_counts_whatever_stands_around_it() {
        let [old, new] = ["old", "new"].map(|id| snapshot(&[session("claude", id)]));
        let others = r#"{"event":"alert","key":"k"}
            {"event":"alive","now":"2027-01-02T13:00:00Z"}
            {"event":"snapshot","schema":2,"sessions":[]}"#;
        assert_eq!(ids_in(others), None);
        let text = format!("Welcome to box\r\n{old}\r\n\u{feff}{new}\r\n\r\n{others}\n");
        assert_eq!(ids_in(&text).unwrap(), ["claude:new"]);
        assert_eq!(news_in(text.as_bytes()).clock, "2027-01-02T13:00:00Z".parse().ok());
    }

    #[test]
    fn what_it_has_from_its_own_remotes_is_left_out() {
        let mut far = session("claude", "far");
        far["host"] = json!("laptop");
        let line = json!({"event": "snapshot", "schema": 1, "sessions": [far],
            "remotes": [{"host": "laptop", "connected": false}],
            "problems": ["laptop: No route to host", "Cannot read /home/me/.claude."]});
        let snapshot = news_in(line.to_string().as_bytes()).snapshot.unwrap();
        assert_eq!(
            (snapshot.sessions.len(), snapshot.problems),
            (0, vec!["Cannot read /home/me/.claude.".into()])
        );
    }
}
