//! Our own files. They are the user's alone, and any of them can vanish or be damaged at any time.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use serde::de::DeserializeOwned;
use watcher::is_absence;

/// No file of ours comes near this size.
const LARGEST: u64 = 8 << 20;
/// A draft that is this old has no writer any more.
const ABANDONED_AFTER: Duration = Duration::from_secs(10);

/// Makes a folder, and any above it, that only this user can enter. A file in its place is put aside.
pub fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    if folder.is_file() {
        move_over(folder, &folder.with_added_extension("corrupt"))?;
    }
    builder.recursive(true).create(folder)
}

/// None if there is no such file. What is not a plain file of a sane size is refused, and never waited for.
pub fn read(file: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut opened = match open_plain(file, options().read(true)) {
        Err(error) if is_absence(&error) => return Ok(None),
        opened => opened?,
    };
    if opened.metadata()?.len() > LARGEST {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it is larger than 8 MB"));
    }
    let mut bytes = Vec::new();
    opened.read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// For a file that we can do without: None unless it is there and whole.
pub fn read_json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&read(file).ok()??).ok()
}

/// Whether the fault lies with the file itself, so that trying again later cannot help.
pub fn is_damage(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidData, IsADirectory, PermissionDenied};
    matches!(error.kind(), InvalidData | IsADirectory | PermissionDenied)
}

/// Opens a file whose only use is to be locked.
pub fn lock_file(file: &Path) -> io::Result<File> {
    open_or_replace(file, options().create(true).read(true).write(true))
}

/// Adds to a file. One that has reached `limit` bytes first becomes the [`older`] one.
pub fn append(file: &Path, bytes: &[u8], limit: u64) -> io::Result<()> {
    if fs::metadata(file).is_ok_and(|found| found.len() >= limit) {
        move_over(file, &older(file))?;
    }
    open_or_replace(file, options().create(true).append(true))?.write_all(bytes)
}

/// Where [`append`] keeps what came before.
pub fn older(file: &Path) -> PathBuf {
    file.with_added_extension("1")
}

/// Renames a file, whatever stands in its new place.
pub fn move_over(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to).or_else(|_| {
        remove(to).ok();
        fs::rename(from, to)
    })
}

/// Replaces a file whole or not at all. A symbolic link, as into a dotfiles repository, stays one.
pub fn write_atomically(file: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        file.parent().map_or(Ok(()), create_private)?;
        fs::remove_dir(file).ok();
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

/// Removes what [`write_atomically`] left in a folder of ours when it was killed.
pub fn remove_abandoned_drafts(folder: &Path) {
    // The draft of `state.json` is named like `.state.json.x7Qk2b`.
    let is_draft = |name: &str| {
        let parts = name.strip_prefix('.').and_then(|name| name.rsplit_once('.'));
        parts.is_some_and(|(target, random)| target.contains('.') && random.len() == 6)
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_str().is_some_and(is_draft) && age().is_some_and(|age| age > ABANDONED_AFTER)
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Removes a file, or an empty folder in its place.
pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| fs::remove_dir(path))
}

/// For files whose loss costs little: what is damaged gives way to a new one.
fn open_or_replace(file: &Path, options: &fs::OpenOptions) -> io::Result<File> {
    match open_plain(file, options) {
        Err(error) if is_absence(&error) => file.parent().map_or(Ok(()), create_private)?,
        // A link is the user's own doing, such as a log that goes to /dev/null.
        Err(error) if is_damage(&error) && !file.is_symlink() => remove(file).or(Err(error))?,
        opened => return opened,
    }
    open_plain(file, options)
}

fn open_plain(file: &Path, options: &fs::OpenOptions) -> io::Result<File> {
    if fs::metadata(file).is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it is not a plain file"));
    }
    options.open(file)
}

fn options() -> fs::OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn appending_keeps_two_files_whatever_happens_to_them() {
        let mishaps: [fn(&Path) -> io::Result<()>; _] = [
            |_| Ok(()),
            |file| fs::remove_file(older(file)),
            |file| fs::remove_dir_all(file.parent().unwrap()),
            |file| {
                file.parent()
                    .map_or(Ok(()), |logs| fs::remove_dir_all(logs).and_then(|()| fs::write(logs, "")))
            },
            |file| fs::remove_file(file).and_then(|()| fs::create_dir(file)),
            |file| fs::remove_file(older(file)).and_then(|()| fs::create_dir(older(file))),
        ];
        for mishap in mishaps {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join("logs/a.log");
            let write = |lines: [&str; 2]| lines.map(|line| append(&file, line.as_bytes(), 3).unwrap());
            write(["one", "two"]);
            mishap(&file).unwrap();
            write(["three", "four"]);
            assert_eq!([older(&file), file].map(|file| fs::read_to_string(file).unwrap()), ["three", "four"]);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_fifo_is_never_waited_for() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.log");
        assert!(std::process::Command::new("mkfifo").arg(&file).status().unwrap().success());
        assert!(is_damage(&read(&file).unwrap_err()));
        append(&file, b"line", 100).unwrap();
        assert_eq!(read(&file).unwrap().unwrap(), b"line");
    }

    #[test]
    fn only_old_drafts_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let cases =
            [(".state.json.x7Qk2b", 60, false), (".state.json.Zz09aa", 0, true), ("state.json", 60, true)];
        for (name, seconds, stays) in cases {
            let file = folder.path().join(name);
            File::create(&file)
                .unwrap()
                .set_modified(SystemTime::now() - Duration::from_secs(seconds))
                .unwrap();
            remove_abandoned_drafts(folder.path());
            assert_eq!(file.exists(), stays, "{name}");
        }
    }
}
