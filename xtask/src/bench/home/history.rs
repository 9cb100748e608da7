//! Past sessions, from 180 days ago until two hours ago.

use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::moulds::{Kind, Moulds, Transcript};
use super::prose::{log_normal, project};
use super::{KB, MB};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// A few projects hold most sessions, one session in 400 is huge, and one in 20 stops in mid-turn. Returns
/// the size of each file.
pub fn write(home: &Path, sessions: usize, moulds: &Moulds) -> Result<Vec<usize>> {
    let (now, projects) = (Timestamp::now(), (sessions / 20).max(1));
    let usual = |median| if moulds.is_small { 4 * KB } else { log_normal(median, 1.8).min(15 * MB) };
    let huge_ones = if moulds.is_small { 0 } else { (sessions / 400).min(8) };
    let mut sizes = Vec::new();
    for index in 0..sessions {
        // The nth project is about n times as rare as the first.
        let rank =
            if index < projects { index } else { (projects as f64 + 1.0).powf(fastrand::f64()) as usize - 1 };
        let age = fastrand::i64(2 * HOUR..180 * DAY);
        let kind = match index % 2 {
            0 => Kind::Claude,
            _ if age < 90 * DAY => Kind::Codex,
            _ => Kind::LegacyCodex,
        };
        let size = match index {
            _ if index >= huge_ones => usual(50 * KB),
            0 => 100 * MB,
            _ => (20.0 * MB as f64 * 5_f64.powf(fastrand::f64())) as usize,
        };
        let end = now - SignedDuration::from_secs(age);
        let session = Transcript::new(kind, project(rank), None, size, end);
        sizes.push(moulds.write(home, &session, fastrand::f64() >= 0.05)?);

        let children = if kind == Kind::Claude && fastrand::f64() < 0.15 { fastrand::u8(1..=5) } else { 0 };
        for _ in 0..children {
            let end = end - SignedDuration::from_secs(fastrand::i64(5..25));
            let child =
                Transcript::new(Kind::Subagent, project(rank), Some(&session.agent.id), usual(25 * KB), end);
            sizes.push(moulds.write(home, &child, true)?);
        }
    }
    Ok(sizes)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::MetadataExt;

    use serde_json::Value;

    use super::*;
    use crate::bench::home::Home;

    #[test]
    fn a_seed_decides_the_history() {
        let moulds = Moulds::small(1).unwrap();
        let sizes = |seed| {
            fastrand::seed(seed);
            write(Home::empty().unwrap().path(), 40, &moulds).unwrap()
        };
        assert_eq!(sizes(1), sizes(1));
        assert_ne!(sizes(1), sizes(2));
    }

    #[test]
    fn a_copy_has_its_own_session_project_and_times() {
        let (home, end) = (Home::empty().unwrap(), Timestamp::constant(1_800_000_000, 0));
        let transcript = Transcript::new(Kind::Claude, "shop".into(), None, 50 * KB, end);
        Moulds::small(1).unwrap().write(home.path(), &transcript, true).unwrap();
        let path = home.path().join(&transcript.agent.transcript);
        assert_eq!(fs::metadata(&path).unwrap().mtime(), end.as_second());
        for line in fs::read_to_string(path).unwrap().lines() {
            let record: Value = serde_json::from_str(line).unwrap();
            assert_eq!(record["sessionId"], transcript.agent.id);
            if record["uuid"].is_null() {
                continue;
            }
            assert_eq!(record["cwd"], "/home/dev/shop");
            let at: Timestamp = record["timestamp"].as_str().unwrap().parse().unwrap();
            assert!(end - SignedDuration::from_hours(1) < at && at <= end, "{at}");
        }
    }
}
