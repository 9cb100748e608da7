//! `PATH` on macOS, where launchd and Finder give a program only the system's own folders.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Adds the folders in which users install programs. They go last, so nothing that was found is displaced.
pub fn with_usual_folders(search_path: &OsStr, home: &Path) -> OsString {
    let mut folders: Vec<PathBuf> =
        env::split_paths(search_path).filter(|folder| !folder.as_os_str().is_empty()).collect();
    for usual in ["/opt/homebrew/bin".into(), "/usr/local/bin".into(), home.join(".local/bin")] {
        if !folders.contains(&usual) {
            folders.push(usual);
        }
    }
    env::join_paths(folders).unwrap_or_else(|_| search_path.to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn the_usual_folders_follow_those_given_and_are_there_once() {
        for (given, expected) in [
            (
                "/usr/bin:/bin:/usr/sbin:/sbin",
                "/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin:/usr/local/bin:/Users/dev/.local/bin",
            ),
            ("/usr/local/bin:/bin", "/usr/local/bin:/bin:/opt/homebrew/bin:/Users/dev/.local/bin"),
            ("", "/opt/homebrew/bin:/usr/local/bin:/Users/dev/.local/bin"),
        ] {
            assert_eq!(super::with_usual_folders(given.as_ref(), "/Users/dev".as_ref()), expected);
        }
    }
}
