//! Gemini's folders. Under `tmp/<project>/` lie `.project_root`, `logs.json`, `chats/session-*.jsonl` and,
//! for subagents, `chats/<parent id>/<id>.jsonl`.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::inputs::{self, Inputs};
use super::owners::Stub;
use crate::evidence::Role;
use crate::ids::SessionId;
use crate::jsonl::read_start;
use crate::pairing::is_same_folder;
use crate::source::file_name;
use crate::unreadable::{Unreadable, unless_absent};

const CWD_FILE: &str = ".project_root";
const LONGEST_PATH: u64 = 4096;

/// Only those with a chat that is followed are kept.
pub(super) struct Projects {
    pub(super) areas: Vec<PathBuf>,
    loaded: BTreeMap<PathBuf, Project>,
    pub(super) unreadable: Unreadable,
}

#[derive(Default)]
pub(super) struct Project {
    pub(super) cwd: Option<String>,
    pub(super) inputs: Inputs,
}

impl Projects {
    pub(super) fn new(root: &Path) -> Projects {
        // In macOS's sandbox it may write only to the cache.
        let sandboxed =
            root.parent().filter(|_| cfg!(target_os = "macos")).map(|it| it.join(".cache/.gemini"));
        let areas = [root.to_owned()].into_iter().chain(sandboxed).map(|root| root.join("tmp")).collect();
        Projects { areas, loaded: BTreeMap::new(), unreadable: Unreadable::default() }
    }

    pub(super) fn of(&self, file: &Path) -> Option<&Project> {
        self.loaded.get(&self.split(file)?.0)
    }

    /// None if the file is no chat.
    pub(super) fn role_of(&self, file: &Path) -> Option<Role> {
        match self.split(file)?.1.iter().filter_map(|part| part.to_str()).collect::<Vec<_>>()[..] {
            ["chats", _] => stub_of(file).map(|_| Role::Conversation),
            ["chats", parent, _] => Some(Role::Subagent { parent: Some(SessionId::new(parent)) }),
            _ => None,
        }
    }

    pub(super) fn load_that_of(&mut self, chat: &Path) {
        let Some((folder, _)) = self.split(chat) else { return };
        if let Entry::Vacant(entry) = self.loaded.entry(folder.clone()) {
            entry.insert(Project::default());
            self.read(&folder.join(inputs::FILE));
        }
        self.read(&folder.join(CWD_FILE));
    }

    /// Takes a loaded project's log, or the file with its working directory. Any other is passed over.
    pub(super) fn read(&mut self, file: &Path) {
        let Some(project) = file.parent().and_then(|folder| self.loaded.get_mut(folder)) else { return };
        if file.ends_with(inputs::FILE) {
            self.unreadable.note(file, project.inputs.read(file));
        } else if file.ends_with(CWD_FILE) && project.cwd.is_none() {
            project.cwd = self.unreadable.note(file, cwd_in(file)).flatten();
        }
    }

    pub(super) fn keep_those_of<'a>(&mut self, chats: impl Iterator<Item = &'a PathBuf>) {
        let in_use: BTreeSet<_> = chats.filter_map(|chat| Some(self.split(chat)?.0)).collect();
        self.loaded.retain(|folder, _| in_use.contains(folder));
    }

    pub(super) fn logs(&self) -> impl Iterator<Item = PathBuf> {
        self.loaded.keys().map(|folder| folder.join(inputs::FILE))
    }

    /// The folder with the chats of a working directory. Its name cannot be derived.
    pub(super) fn chats_in(&self, cwd: &Path) -> Option<PathBuf> {
        let mut folders =
            self.areas.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let cwd_of = |folder: &Path| cwd_in(&folder.join(CWD_FILE)).ok().flatten();
        let found =
            folders.find(|folder| cwd_of(folder).is_some_and(|its| is_same_folder(Path::new(&its), cwd)));
        Some(found?.join("chats"))
    }

    /// The folder of the project to which a file belongs, and its path within that.
    fn split<'a>(&self, file: &'a Path) -> Option<(PathBuf, &'a Path)> {
        self.areas.iter().find_map(|area| {
            let mut parts = file.strip_prefix(area).ok()?.iter();
            Some((area.join(parts.next()?), parts.as_path()))
        })
    }
}

/// None for a subagent's chat. A user's is named `session-<minute>[-<n>]-<stub>.jsonl`.
pub(super) fn stub_of(path: &Path) -> Option<Stub> {
    let name = file_name(path).strip_prefix("session-")?.strip_suffix(".jsonl")?;
    name.get(name.len().checked_sub(8)?..).map(Stub::new)
}

fn cwd_in(file: &Path) -> io::Result<Option<String>> {
    let text = unless_absent(read_start(file, LONGEST_PATH))?.unwrap_or_default();
    Ok(text.lines().next().map(str::to_owned))
}
