//! `state.json`, which keeps acknowledgements and the pause.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result, bail, ensure};
use notifier::Ledger;
use serde::{Deserialize, Serialize};

use crate::storage::files;

/// Raise it, with a tested migration, when an older release could no longer read the file whole.
const VERSION: u32 = 1;
/// Another writer is waited for this often, this long each time.
const TURNS: usize = 100;
const TURN: Duration = Duration::from_millis(5);

pub struct Store {
    file: PathBuf,
    /// What the file held when it was last read or written.
    stored: Ledger,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

enum Found {
    Ledger(Ledger),
    Missing,
    Corrupt,
}

impl Store {
    pub fn new(file: PathBuf) -> Store {
        Store { file, stored: Ledger::default() }
    }

    /// None if the file holds nothing new. With `may_repair`, a corrupt file is put aside, and one that is
    /// lost is written again from what it last held.
    pub fn load(&mut self, may_repair: bool) -> Result<Option<Ledger>> {
        let remembers = self.stored != Ledger::default();
        match self.read()? {
            Found::Ledger(ledger) if ledger == self.stored => Ok(None),
            Found::Ledger(ledger) => {
                self.stored = ledger.clone();
                Ok(Some(ledger))
            }
            Found::Missing | Found::Corrupt if may_repair && remembers => {
                tracing::warn!("the state file was lost or damaged, and is written again");
                self.write(&self.stored).map(|()| None)
            }
            Found::Missing => Ok(None),
            Found::Corrupt if may_repair => {
                bail!("{} was corrupt. It is kept as {}.", self.file.display(), self.put_aside()?.display())
            }
            Found::Corrupt => bail!("{} is corrupt, so acknowledgements are forgotten.", self.file.display()),
        }
    }

    /// Writes only on change.
    pub fn save(&mut self, ledger: &Ledger) -> Result<()> {
        if *ledger != self.stored {
            self.write(ledger)?;
            self.stored = ledger.clone();
        }
        Ok(())
    }

    /// Keeps what another command has acknowledged meanwhile.
    fn write(&self, ledger: &Ledger) -> Result<()> {
        let _turn = self.take_turn();
        let mut content = ledger.clone();
        match self.read()? {
            Found::Ledger(current) => {
                let is_new = |(key, _): &(_, _)| !self.stored.acknowledged.contains_key(key);
                content.acknowledged.extend(current.acknowledged.into_iter().filter(is_new));
            }
            Found::Missing => {}
            Found::Corrupt => {
                self.put_aside().with_context(|| format!("cannot write {}", self.file.display()))?;
            }
        }
        files::write_atomically(&self.file, &serde_json::to_vec(&Versioned { version: VERSION, content })?)
    }

    /// None if the lock cannot be had soon. A writer that was stopped must not stop the others.
    fn take_turn(&self) -> Option<File> {
        let lock = files::lock_file(&self.file.with_extension("lock")).ok()?;
        for _ in 0..TURNS {
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => thread::sleep(TURN),
                outcome => return outcome.ok().and(Some(lock)),
            }
        }
        None
    }

    fn read(&self) -> Result<Found> {
        let bytes = match files::read(&self.file) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return Ok(Found::Missing),
            Err(error) if files::is_damage(&error) && self.file.exists() => return Ok(Found::Corrupt),
            Err(error) => return Err(error).with_context(|| format!("cannot read {}", self.file.display())),
        };
        if let Ok(Versioned { version, content: () }) = serde_json::from_slice(&bytes) {
            ensure!(
                version <= VERSION,
                "{} is from a newer yourturn, so it is neither used nor changed.",
                self.file.display()
            );
        }
        Ok(serde_json::from_slice(&bytes)
            .map_or(Found::Corrupt, |Versioned { content, .. }| Found::Ledger(content)))
    }

    fn put_aside(&self) -> io::Result<PathBuf> {
        let aside = self.file.with_added_extension("corrupt");
        files::move_over(&self.file, &aside).map(|()| aside)
    }
}

/// Version 0.1.0 ran a monitor for each set of roots, and kept the state of each in a folder beside `file`.
/// This takes their acknowledgements over, once. Their pauses would now silence every root, and are left.
pub fn carry_over(file: &Path) -> Result<()> {
    let is_instance = |name: &str| name.len() == 8 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let folders = file.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    for folder in folders.filter(|folder| folder.file_name().to_str().is_some_and(is_instance)) {
        let old = folder.path().join("state.json");
        let Ok(Some(theirs)) = Store::new(old.clone()).load(false) else { continue };
        let mut store = Store::new(file.to_owned());
        let mut ledger = store.load(false)?.unwrap_or_default();
        ledger.acknowledged.extend(theirs.acknowledged);
        store.save(&ledger)?;
        files::move_over(&old, &old.with_added_extension("carried-over"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use aggregator::Key;

    use super::*;

    fn acknowledging(key: &str) -> Ledger {
        Ledger { acknowledged: [(Key::new(key), None)].into(), ..Ledger::default() }
    }

    fn store_holding(text: &str) -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("state.json");
        fs::write(&file, text).unwrap();
        (folder, Store::new(file))
    }

    #[test]
    fn a_newer_file_is_left_as_it_is() {
        let text = r#"{"version":2,"acknowledged":[]}"#;
        let (_folder, mut store) = store_holding(text);
        assert!(store.load(true).unwrap_err().to_string().contains("newer"));
        assert!(store.save(&acknowledging("a")).is_err());
        assert_eq!(fs::read_to_string(&store.file).unwrap(), text);
    }

    #[test]
    fn a_corrupt_file_is_kept_aside() {
        let (folder, mut store) = store_holding("{\"vers");
        assert!(store.load(true).unwrap_err().to_string().contains("corrupt"));
        store.save(&acknowledging("a")).unwrap();
        assert_eq!(fs::read_to_string(folder.path().join("state.json.corrupt")).unwrap(), "{\"vers");
    }

    #[test]
    fn a_file_that_is_lost_under_the_monitor_is_written_again() {
        let mishaps: [fn(&Path) -> io::Result<()>; 5] = [
            |file| fs::write(file, "{"),
            |file| fs::write(file, ""),
            |file| fs::remove_file(file),
            |file| fs::remove_file(file).and_then(|()| fs::create_dir(file)),
            |file| fs::remove_dir_all(file.parent().unwrap()),
        ];
        for mishap in mishaps {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join("state/state.json");
            let mut store = Store::new(file.clone());
            store.save(&acknowledging("a")).unwrap();
            mishap(&file).unwrap();
            assert_eq!(store.load(true).unwrap(), None);
            assert_eq!(Store::new(file).load(false).unwrap(), Some(acknowledging("a")));
        }
    }

    #[test]
    fn nothing_is_written_without_a_change_and_two_writers_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let store = || Store::new(folder.path().join("state.json"));
        let (mut first, mut second) = (store(), store());
        first.save(&Ledger::default()).unwrap();
        assert!(!first.file.exists());
        first.save(&acknowledging("a")).unwrap();
        second.save(&acknowledging("b")).unwrap();
        assert_eq!(store().load(false).unwrap().unwrap().acknowledged.len(), 2);
    }

    #[test]
    fn a_writer_that_never_lets_go_stops_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::new(folder.path().join("state.json"));
        let _stopped = store.take_turn().unwrap();
        store.save(&acknowledging("a")).unwrap();
        assert!(store.file.exists());
    }
}
