//! `state.json`, which keeps acknowledgements and the pause.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use notifier::Ledger;
use serde::{Deserialize, Serialize};

use crate::storage::files;

/// Raise it, with a tested migration, when an older release could no longer read the file whole.
const VERSION: u32 = 1;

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
    Corrupt,
}

impl Store {
    pub fn new(file: PathBuf) -> Store {
        Store { file, stored: Ledger::default() }
    }

    /// None if the file holds nothing new. A corrupt one is reported, and with `may_move` put aside.
    pub fn load(&mut self, may_move: bool) -> Result<Option<Ledger>> {
        match self.read()? {
            Found::Ledger(ledger) if ledger == self.stored => Ok(None),
            Found::Ledger(ledger) => {
                self.stored = ledger.clone();
                Ok(Some(ledger))
            }
            Found::Corrupt if may_move => {
                bail!("{} was corrupt. It is kept as {}.", self.file.display(), self.put_aside()?.display())
            }
            Found::Corrupt => bail!("{} is corrupt, so acknowledgements are forgotten.", self.file.display()),
        }
    }

    /// Writes only on change, and keeps what another command has acknowledged meanwhile.
    pub fn save(&mut self, ledger: &Ledger) -> Result<()> {
        if *ledger == self.stored {
            return Ok(());
        }
        let _turn = files::lock_file(&self.file.with_extension("lock"))
            .and_then(|file| file.lock().map(|()| file))
            .with_context(|| format!("cannot write {}", self.file.display()))?;
        let mut content = ledger.clone();
        match self.read()? {
            Found::Ledger(current) => {
                let is_new = |(key, _): &(_, _)| !self.stored.acknowledged.contains_key(key);
                content.acknowledged.extend(current.acknowledged.into_iter().filter(is_new));
            }
            Found::Corrupt => drop(self.put_aside()?),
        }
        files::write_atomically(&self.file, &serde_json::to_vec(&Versioned { version: VERSION, content })?)?;
        self.stored = ledger.clone();
        Ok(())
    }

    fn read(&self) -> Result<Found> {
        let bytes = match fs::read(&self.file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Found::Ledger(self.stored.clone()));
            }
            read => read.with_context(|| format!("cannot read {}", self.file.display()))?,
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
        let aside = self.file.with_extension("json.corrupt");
        fs::rename(&self.file, &aside).map(|()| aside)
    }
}

#[cfg(test)]
mod tests {
    use aggregator::Key;

    use super::*;

    fn acknowledging(key: &str) -> Ledger {
        Ledger { acknowledged: [(Key::new(key), None)].into(), pause: None }
    }

    fn store_holding(text: &str) -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("state.json");
        fs::write(&file, text).unwrap();
        (folder, Store::new(file))
    }

    #[test]
    fn version_1_opens_whole() {
        let text =
            r#"{"version":1,"acknowledged":{"a":null,"b":"2027-01-02T13:00:00Z"},"pause":{"until":null}}"#;
        let (_folder, mut store) = store_holding(text);
        let content = store.load(true).unwrap().unwrap();
        assert_eq!(serde_json::to_string(&Versioned { version: 1, content }).unwrap(), text);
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
}
