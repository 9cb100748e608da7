//! Which repository a session's folder belongs to. It reads `.git`, and runs no git.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, mem};

/// More than any `.git` file holds, which is one path.
const LONGEST_POINTER: u64 = 8 << 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub repo: String,
    /// The name of a linked worktree. None in the repository's own folder.
    pub worktree: Option<String>,
}

/// Looks at each folder once, for as long as a session is in it.
#[derive(Default)]
pub(crate) struct Checkouts(BTreeMap<String, Option<Checkout>>);

impl Checkouts {
    /// Takes each session's folder, with the place for its checkout.
    pub(crate) fn fill<'a>(
        &mut self,
        sessions: impl Iterator<Item = (&'a String, &'a mut Option<Checkout>)>,
    ) {
        let mut known = mem::take(&mut self.0);
        for (folder, checkout) in sessions {
            let look = || known.remove(folder).unwrap_or_else(|| around(folder.as_ref(), env::home_dir()));
            checkout.clone_from(self.0.entry(folder.clone()).or_insert_with(look));
        }
    }
}

fn around(folder: &Path, home: Option<PathBuf>) -> Option<Checkout> {
    // A repository of dotfiles in the home folder does not own every project below it.
    let mut candidates =
        folder.ancestors().take_while(|above| above.is_absolute() && Some(*above) != home.as_deref());
    let top = candidates.find(|above| above.join(".git").exists())?;
    let Some(repo) = repository_of_worktree(top) else {
        return Some(Checkout { repo: name(top)?, worktree: None });
    };
    // Some tools name each worktree after its repository, and keep them apart by the folder above.
    let worktree = top.ancestors().filter_map(name).find(|name| *name != repo);
    Some(Checkout { repo, worktree })
}

/// A linked worktree's `.git` is a file that says `gitdir: REPOSITORY/.git/worktrees/NAME`.
fn repository_of_worktree(top: &Path) -> Option<String> {
    let pointer = Some(top.join(".git")).filter(|file| file.is_file())?;
    let mut text = String::new();
    File::open(pointer).ok()?.take(LONGEST_POINTER).read_to_string(&mut text).ok()?;
    let own = top.join(text.split_once("gitdir:")?.1.trim());
    let own = fs::canonicalize(&own).unwrap_or(own);
    let shared = own.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
    let repo = shared.ancestors().filter_map(name).find(|name| name != ".git" && name != ".bare")?;
    Some(repo.trim_end_matches(".git").to_owned())
}

fn name(folder: &Path) -> Option<String> {
    Some(folder.file_name()?.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_named_by_its_repository_and_worktree() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        for folder in [".git", "notes", "shop/.git/worktrees/auth", "shop/src"] {
            fs::create_dir_all(home.join(folder)).unwrap();
        }
        for (folder, pointer) in [
            ("shop/.claude/worktrees/auth", "gitdir: ../../../.git/worktrees/auth\n"),
            ("trees/dark", "gitdir: /elsewhere/web.git/worktrees/dark1\r\n"),
            ("trees/ab12/web", "gitdir: /elsewhere/web/.git/worktrees/web\n"),
            ("shop/vendor", "gitdir: ../.git/modules/vendor\n"),
        ] {
            fs::create_dir_all(home.join(folder)).unwrap();
            fs::write(home.join(folder).join(".git"), pointer).unwrap();
        }
        for (folder, expected) in [
            ("notes", None),
            ("shop/src", Some(("shop", None))),
            ("shop/.claude/worktrees/auth/src", Some(("shop", Some("auth")))),
            ("trees/dark", Some(("web", Some("dark")))),
            ("trees/ab12/web", Some(("web", Some("ab12")))),
            ("shop/vendor", Some(("vendor", None))),
        ] {
            let found = around(&home.join(folder), Some(home.to_owned()));
            assert_eq!(found.as_ref().map(|found| (&*found.repo, found.worktree.as_deref())), expected);
        }
    }
}
