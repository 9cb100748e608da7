//! Where the agents' files and our own are.

use std::env;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use adapters::Provider;
use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use crate::storage::roots::{self, MovedRoot};

#[derive(Debug, Clone)]
pub struct Folders {
    pub home: PathBuf,
    /// Where desktop apps keep their data.
    pub applications: Vec<PathBuf>,
    /// The roots that a variable of our own environment has moved.
    pub moved_roots: Vec<MovedRoot>,
    /// Those of other environments, which the monitor was told of before we started.
    stored_roots: Vec<MovedRoot>,
    config: PathBuf,
    state: PathBuf,
    runtime: Option<PathBuf>,
}

impl Folders {
    pub fn from_environment() -> Result<Folders> {
        let base = etcetera::base_strategy::choose_native_strategy().context("no home folder")?;
        // On macOS the "config" folder is for property lists, and apps use the data folder.
        let config = if cfg!(target_os = "macos") { base.data_dir() } else { base.config_dir() };
        let local =
            if cfg!(windows) { base.cache_dir() } else { base.state_dir().unwrap_or(base.data_dir()) };
        let moved = |&provider: &Provider| {
            let folder =
                provider.root().moved_to(&std::path::absolute(env::var_os(provider.root().variable)?).ok()?);
            (folder != provider.root().usual(base.home_dir())).then_some(MovedRoot { provider, folder })
        };
        let folders = Folders {
            stored_roots: Vec::new(),
            home: base.home_dir().to_owned(),
            applications: [Some(config.clone()), cfg!(windows).then(|| local.clone())]
                .into_iter()
                .flatten()
                .collect(),
            moved_roots: Provider::ALL.iter().filter_map(moved).collect(),
            config: config.join("yourturn"),
            state: local.join("yourturn"),
            runtime: base.runtime_dir(),
        };
        Ok(Folders { stored_roots: roots::stored(&folders.roots_file()), ..folders })
    }

    /// The layout of a Linux home with no variable set, for simulations and tests.
    pub fn under(home: &Path) -> Folders {
        Folders {
            home: home.to_owned(),
            applications: vec![home.join(".config")],
            moved_roots: Vec::new(),
            stored_roots: Vec::new(),
            config: home.join(".config/yourturn"),
            state: home.join(".local/state/yourturn"),
            runtime: None,
        }
    }

    /// Where the agent would keep its files if it were started with our environment.
    pub fn root(&self, provider: Provider) -> PathBuf {
        let moved = self.moved_roots.iter().find(|root| root.provider == provider);
        moved.map_or_else(|| provider.root().usual(&self.home), |root| root.folder.clone())
    }

    /// The usual root, and the moved ones. A stored one that is gone was probably a temporary folder.
    pub fn roots(&self, provider: Provider) -> Vec<PathBuf> {
        let stored =
            self.stored_roots.iter().filter(|root| root.provider == provider && root.folder.is_dir());
        let moved = self.moved_roots.iter().filter(|root| root.provider == provider).chain(stored);
        [provider.root().usual(&self.home)].into_iter().chain(moved.map(|root| root.folder.clone())).collect()
    }

    pub fn roots_file(&self) -> PathBuf {
        self.state.join("roots.json")
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn state_file(&self) -> PathBuf {
        self.state().join("state.json")
    }

    pub fn logs(&self) -> PathBuf {
        self.state().join("logs")
    }

    pub fn state(&self) -> PathBuf {
        self.state.clone()
    }

    /// For sockets and other files that need not outlive a login.
    pub fn runtime(&self) -> PathBuf {
        // The system takes its folder away at the last logout.
        self.runtime
            .as_ref()
            .filter(|folder| folder.is_dir())
            .map_or_else(|| self.state(), |folder| folder.join("yourturn"))
    }

    /// A short name for this home, by whichever link it is reached. There is one monitor for each.
    pub fn instance(&self) -> String {
        let mut hasher = fnv::FnvHasher::default();
        let home = self.home.canonicalize().unwrap_or_else(|_| self.home.clone());
        home.components().for_each(|part| hasher.write(part.as_os_str().as_encoded_bytes()));
        format!("{:08x}", hasher.finish() as u32)
    }
}
