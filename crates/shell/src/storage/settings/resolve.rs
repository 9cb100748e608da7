//! What the paths in the settings stand for.

use std::path::{Path, PathBuf};

/// `~` is the home, and so is the start of a relative path.
pub(super) fn in_home(path: &Path, home: &Path) -> PathBuf {
    // On Windows, joining would give a path that has a root the drive of the home.
    if path.has_root() { path.to_owned() } else { home.join(path.strip_prefix("~").unwrap_or(path)) }
}

/// The path without links, as far as it exists.
pub(super) fn real(path: &Path) -> PathBuf {
    let through = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
}

/// Resolves the first word if it is a path. A bare name is left for `PATH`.
pub(super) fn program(words: &mut [String], home: &Path) {
    if let Some(word) = words.first_mut().filter(|word| word.contains(std::path::is_separator)) {
        resolve(word, home);
    }
}

/// Also resolves the arguments that start with `~`, except after `ssh`, where that is another machine's home.
pub(super) fn local_command(words: &mut [String], home: &Path) {
    program(words, home);
    let local = words.iter_mut().take_while(|word| !Path::new(word.as_str()).ends_with("ssh"));
    local.filter(|word| Path::new(word.as_str()).starts_with("~")).for_each(|word| resolve(word, home));
}

fn resolve(word: &mut String, home: &Path) {
    *word = in_home(Path::new(word), home).to_string_lossy().into_owned();
}
