//! The files that packages have in common.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use clap_complete::Shell;

use crate::project;

/// The manual, completions and documents, laid out as in `/usr/share`.
pub fn share(share: &Path, zsh_functions: &str) -> Result<()> {
    completions(Shell::Bash, &share.join("bash-completion/completions/yourturn"))?;
    completions(Shell::Fish, &share.join("fish/vendor_completions.d/yourturn.fish"))?;
    completions(Shell::Zsh, &share.join("zsh").join(zsh_functions).join("_yourturn"))?;
    let pages = share.join("man/man1");
    fs::create_dir_all(&pages)?;
    clap_mangen::generate_to(yourturn::cli::command(), pages)?;
    documents(&share.join("doc/yourturn"))
}

pub fn documents(folder: &Path) -> Result<()> {
    ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE"]
        .iter()
        .try_for_each(|name| copy(&project::root().join(name), &folder.join(name)))
}

pub fn completions(shell: Shell, file: &Path) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut yourturn::cli::command(), "yourturn", &mut script);
    write(file, script)
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    create_parent(to)?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}

pub fn write(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    create_parent(file)?;
    Ok(fs::write(file, contents)?)
}

fn create_parent(file: &Path) -> std::io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}
