//! `history.jsonl`, to which each handoff adds a line when it arises and another when it ends.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use notifier::Entry;

use crate::storage::files;

/// About 3,000 handoffs. The file before it is kept too.
const LIMIT: u64 = 2 << 20;

#[derive(Clone)]
pub struct History(PathBuf);

impl History {
    pub fn in_folder(state: &Path) -> History {
        History(state.join("history.jsonl"))
    }

    /// A file that was begun more than `keep` ago gives way to a new one.
    pub fn add(&self, entries: &[Entry], keep: Duration) -> io::Result<()> {
        // On a line of their own, even if the last write was cut short.
        let mut lines = vec![b'\n'];
        for entry in entries {
            serde_json::to_writer(&mut lines, entry)?;
            lines.push(b'\n');
        }
        let age = || fs::metadata(&self.0).ok()?.created().ok()?.elapsed().ok();
        files::append(&self.0, &lines, if age().is_some_and(|age| age > keep) { 0 } else { LIMIT })
    }

    /// Gives each line that is whole to `take`, the oldest first.
    pub fn read(&self, mut take: impl FnMut(Entry)) -> io::Result<()> {
        for file in [&files::older(&self.0), &self.0] {
            let bytes = files::read(file)?.unwrap_or_default();
            let lines = bytes.split(|&byte| byte == b'\n');
            lines.filter_map(|line| serde_json::from_slice(line).ok()).for_each(&mut take);
        }
        Ok(())
    }

    /// The handoffs that have no outcome yet.
    pub fn standing(&self) -> io::Result<Vec<Entry>> {
        let mut standing: Vec<Entry> = Vec::new();
        self.read(|entry| {
            standing.retain(|earlier| earlier.key != entry.key);
            standing.extend(entry.outcome.is_none().then_some(entry));
        })?;
        Ok(standing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(key: &str, outcome: Option<&str>) -> Entry {
        serde_json::from_value(serde_json::json!({
            "key": key, "provider": "claude", "session": "s", "kind": "your_turn",
            "since": "2027-01-02T13:00:00Z", "outcome": outcome,
        }))
        .unwrap()
    }

    #[test]
    fn a_torn_line_costs_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let history = History::in_folder(folder.path());
        history.add(&[entry("a", None), entry("b", None)], Duration::MAX).unwrap();
        files::append(&history.0, b"{\"key\":\xff", LIMIT).unwrap();
        history.add(&[entry("a", Some("answered"))], Duration::MAX).unwrap();
        assert_eq!(history.standing().unwrap(), [entry("b", None)]);
    }

    #[test]
    fn its_size_is_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let history = History::in_folder(folder.path());
        let batch = vec![entry(&"k".repeat(10_000), None); 10];
        (0..100).for_each(|_| history.add(&batch, Duration::MAX).unwrap());
        let sizes = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
        assert!(sizes.sum::<u64>() < 2 * LIMIT + 300_000);
    }
}
