//! `roots.json`: the agents' folders that commands have told the monitor of, so that it still watches them
//! after a restart.

use std::path::{Path, PathBuf};

use adapters::Provider;
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::storage::files;

/// Past this many, the one that was added first is forgotten.
const MOST: usize = 32;

/// An agent's folder other than its usual one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MovedRoot {
    pub provider: Provider,
    pub folder: PathBuf,
}

/// A file that cannot be read has none: the next command from each profile names its root again.
pub fn stored(file: &Path) -> Vec<MovedRoot> {
    files::read_json(file).unwrap_or_default()
}

pub fn remember(file: &Path, roots: &[MovedRoot]) -> Result<()> {
    let mut all = stored(file);
    let new: Vec<MovedRoot> = roots.iter().filter(|root| !all.contains(root)).cloned().collect();
    if new.is_empty() {
        return Ok(());
    }
    all.extend(new);
    files::write_atomically(file, &serde_json::to_vec(&all[all.len().saturating_sub(MOST)..])?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_root_is_kept_once_and_the_oldest_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("roots.json");
        std::fs::write(&file, "[{").unwrap();
        let root = |number| MovedRoot { provider: Provider::ALL[0], folder: format!("/{number}").into() };
        let roots: Vec<MovedRoot> = (0..=MOST).map(root).collect();
        remember(&file, &roots[..2]).unwrap();
        remember(&file, &roots).unwrap();
        assert_eq!(stored(&file), roots[1..]);
    }
}
