//! Where the agents' files and our own are.

use std::collections::BTreeMap;
use std::env;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use adapters::Provider;
use anyhow::{Context, Result};
use etcetera::BaseStrategy;

#[derive(Debug, Clone)]
pub struct Folders {
    pub home: PathBuf,
    /// Where desktop apps keep their data.
    pub applications: Vec<PathBuf>,
    /// Roots that an environment variable has moved.
    moved_roots: BTreeMap<Provider, PathBuf>,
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
            let root =
                provider.root().moved_to(&std::path::absolute(env::var_os(provider.root().variable)?).ok()?);
            (root != provider.root().usual(base.home_dir())).then_some((provider, root))
        };
        Ok(Folders {
            home: base.home_dir().to_owned(),
            applications: [Some(config.clone()), cfg!(windows).then(|| local.clone())]
                .into_iter()
                .flatten()
                .collect(),
            moved_roots: Provider::ALL.iter().filter_map(moved).collect(),
            config: config.join("yourturn"),
            state: local.join("yourturn"),
            runtime: base
                .runtime_dir()
                .filter(|folder| folder.is_dir())
                .map(|folder| folder.join("yourturn")),
        })
    }

    /// The layout of a Linux home with no variable set, for simulations and tests.
    pub fn under(home: &Path) -> Folders {
        Folders {
            home: home.to_owned(),
            applications: vec![home.join(".config")],
            moved_roots: BTreeMap::new(),
            config: home.join(".config/yourturn"),
            state: home.join(".local/state/yourturn"),
            runtime: None,
        }
    }

    pub fn root(&self, provider: Provider) -> PathBuf {
        self.moved_roots.get(&provider).cloned().unwrap_or_else(|| provider.root().usual(&self.home))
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

    /// A monitor of other roots keeps its own state, so that two never overwrite each other's.
    pub fn state(&self) -> PathBuf {
        if self.moved_roots.is_empty() { self.state.clone() } else { self.state.join(self.instance()) }
    }

    /// For sockets and other files that need not outlive a login.
    pub fn runtime(&self) -> &Path {
        self.runtime.as_ref().unwrap_or(&self.state)
    }

    /// A short name for this home and its roots. There is one monitor for each.
    pub fn instance(&self) -> String {
        let mut hasher = fnv::FnvHasher::default();
        for path in [&self.home].into_iter().chain(self.moved_roots.values()) {
            path.components().for_each(|part| hasher.write(part.as_os_str().as_encoded_bytes()));
        }
        format!("{:08x}", hasher.finish() as u32)
    }
}
