//! The checkout, and the builds of `yourturn` that come from it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::succeed;

#[derive(Clone, Copy)]
pub enum Build {
    Debug,
    Release,
    /// For Linux, with no desktop and no library to load.
    Static,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the project")
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

impl Build {
    /// Makes this build, and returns the program's path.
    pub fn make(self) -> Result<PathBuf> {
        let mut cargo = Command::new(env!("CARGO"));
        let (folder, arguments) = match self {
            // With the whole workspace's features, as the tests have them, so that nothing is built twice.
            Build::Debug => ("debug".into(), "--workspace --bin yourturn"),
            Build::Release => ("release".into(), "--release --locked --package yourturn"),
            Build::Static => {
                // Naming the target keeps the flag away from macros, which cannot be static.
                let system = format!("{}-unknown-linux-gnu", env::consts::ARCH);
                cargo.env("CARGO_BUILD_TARGET", &system).env("RUSTFLAGS", "-Ctarget-feature=+crt-static");
                (format!("{system}/release"), "--release --locked --package yourturn --no-default-features")
            }
        };
        cargo.arg("build").args(arguments.split(' ')).arg("--target-dir").arg(target()).current_dir(root());
        succeed(&mut cargo)?;
        Ok(target().join(folder).join(format!("yourturn{}", env::consts::EXE_SUFFIX)))
    }

    /// The same, unless the user has `given` a program.
    pub fn unless(self, given: Option<PathBuf>) -> Result<PathBuf> {
        let Some(given) = given else { return self.make() };
        given.canonicalize().with_context(|| format!("cannot find {}", given.display()))
    }
}
