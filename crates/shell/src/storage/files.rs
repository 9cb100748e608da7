//! Our own files, which are the user's alone.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

/// Makes a folder, and any above it, that only this user can enter.
pub fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Makes a folder with a short path and a name that nobody can have taken.
pub fn create_temporary() -> io::Result<PathBuf> {
    Ok(tempfile::Builder::new().prefix("yourturn-").tempdir()?.keep())
}

/// Options that make a file which only this user can read.
pub fn private_file() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).write(true);
    options
}

/// Opens a file whose only use is to be locked.
pub fn lock_file(file: &Path) -> io::Result<fs::File> {
    file.parent().map_or(Ok(()), create_private)?;
    private_file().open(file)
}

/// Replaces a file whole or not at all. A symbolic link, as into a dotfiles repository, stays one.
pub fn write_atomically(file: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        file.parent().map_or(Ok(()), create_private)?;
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut options = AtomicWriteFile::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut draft = options.open(file.canonicalize().as_deref().unwrap_or(file))?;
        draft.write_all(contents)?;
        draft.commit()
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}
